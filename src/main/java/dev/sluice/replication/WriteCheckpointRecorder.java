package dev.sluice.replication;

import dev.sluice.store.StoreKey;
import java.util.List;
import java.util.Map;

/** Puts devices' write checkpoints into the open batch. A device's number never goes down. */
final class WriteCheckpointRecorder {
  private final Journal journal;
  private final BatchBuilder batch;

  WriteCheckpointRecorder(Journal journal, BatchBuilder batch) {
    this.journal = journal;
    this.batch = batch;
  }

  /** The batch must not hold any of these devices yet. */
  void raise(Map<StoreKey, Long> numbers) {
    var ledger = new Ledger(journal);
    numbers.keySet().forEach(ledger::request);
    ledger.read();
    numbers.forEach((device, number) -> raise(ledger.request(device), number));
  }

  private void raise(RowRecord device, long number) {
    int owner = device.row.owner();
    List<Placement> before = RowEntry.decode(device.get(owner)).placements();
    if (before.stream().allMatch(old -> WriteCheckpoints.number(old.value()) < number)) {
      before.forEach(batch::endLookup);
      Placement now =
          batch.beginLookup(new Placement(device.row, WriteCheckpoints.value(number), 0));
      device.set(owner, new RowEntry(1, List.of(now)).encode());
      batch.include(device);
    }
  }
}

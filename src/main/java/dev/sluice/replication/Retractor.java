package dev.sluice.replication;

import dev.sluice.store.LogWriter;
import dev.sluice.store.RowState;
import dev.sluice.store.StoreKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Takes all of a table's rows out of some definitions, a batch at a time. Each batch deletes the
 * row state that it has dealt with, so after a crash a new pass finds just what is left.
 */
final class Retractor {
  private final Journal journal;
  private final BatchBuilder batch;
  private final RowPlacer placer;
  private final Followers followers;
  private final Tuning tuning;

  Retractor(
      Journal journal, BatchBuilder batch, RowPlacer placer, Followers followers, Tuning tuning) {
    this.placer = placer;
    this.journal = journal;
    this.batch = batch;
    this.followers = followers;
    this.tuning = tuning;
  }

  /**
   * Leaves the batch committed.
   *
   * @param rowsAreGone whether the values held for the rows go too
   */
  void retract(TrackedTable table, Set<Integer> definitions, boolean rowsAreGone) {
    BoundTable bound = followers.bind(table, table.shape, definitions);

    journal.commit();
    // Each page lies beyond the one that is being stored.
    LogWriter store = journal.settled();
    StoreKey after = StoreKey.before(table.id);
    while (true) {
      List<RowState> states = store.rowStatesAfter(after, tuning.batchChanges());
      if (states.isEmpty()) {
        journal.settled();
        return;
      }
      Map<StoreKey, RowRecord> records = new LinkedHashMap<>();
      states.forEach(state -> records.computeIfAbsent(state.row(), RowRecord::new).load(state));
      for (RowRecord record : records.values()) {
        placer.place(
            record, bound.definitions, bound.withFormer(record, bound.evaluate(null)), false);
        if (rowsAreGone) {
          LargeValueNote.write(record, HeldValues.NONE, null, batch);
        }
        batch.include(record);
      }
      journal.commitInBackground();
      after = states.getLast().row();
    }
  }
}

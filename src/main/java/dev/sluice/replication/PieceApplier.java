package dev.sluice.replication;

import dev.sluice.store.StoreKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds snapshot rows to the batch, except those for which the stream has had its say. */
final class PieceApplier {
  private final Journal journal;
  private final BatchBuilder batch;
  private final TouchedRows touched;
  private final Events events;
  private final RowPlacer placer;

  PieceApplier(
      Journal journal, BatchBuilder batch, RowPlacer placer, TouchedRows touched, Events events) {
    this.events = events;
    this.journal = journal;
    this.batch = batch;
    this.touched = touched;
    this.placer = placer;
  }

  /** The batch must hold no rows yet, since their state would not be found in the store. */
  void apply(Fill fill, List<Fill.SelectedRow> rows) {
    boolean keyless = fill.table.table.isKeyless();
    var ledger = new Ledger(journal);
    @Nullable RowRecord[] records = new RowRecord[rows.size()];
    for (int i = 0; i < records.length; i++) {
      StoreKey key = rows.get(i).key();
      if (keyless || !fill.isFirstAttempt || touched.mayContain(key)) {
        records[i] = ledger.request(key);
      }
    }
    ledger.read();
    for (int i = 0; i < records.length; i++) {
      Fill.SelectedRow row = rows.get(i);
      RowRecord record = records[i];
      if (record == null) {
        place(fill.table, new RowRecord(row.key()), row);
      } else if (keyless) {
        events.read(fill.table, row.outputs());
        placer.count(record, fill.table.definitions, row.outputs(), 1);
        batch.include(record);
      } else {
        placeWhereUnknown(fill.table, record, row);
      }
    }
    events.deliver();
  }

  private void placeWhereUnknown(BoundTable table, RowRecord record, Fill.SelectedRow row) {
    row.outputs().keySet().removeIf(i -> record.get(table.definitions.get(i).id()) != null);
    if (!row.outputs().isEmpty()) {
      place(table, record, row);
    }
  }

  private void place(BoundTable table, RowRecord record, Fill.SelectedRow row) {
    events.read(table, row.outputs());
    placer.place(record, table.definitions, row.outputs(), false);
    LargeValueNote.includeRead(record, row.held(), batch);
  }
}

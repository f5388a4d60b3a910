package dev.sluice.replication;

import dev.sluice.plan.Output;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds snapshot rows to the batch, except those for which the stream has had its say. */
final class PieceApplier {
  private final Journal journal;
  private final BatchBuilder batch;
  private final TouchedRows touched;
  private final Events events;
  private final RowPlacer placer;

  PieceApplier(Journal journal, BatchBuilder batch, TouchedRows touched, Events events) {
    this.events = events;
    this.journal = journal;
    this.batch = batch;
    this.touched = touched;
    this.placer = new RowPlacer(batch);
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
        place(
            fill.table,
            new RowRecord(row.key()),
            fill.table.definitions,
            row.outputs(),
            row.held());
      } else if (keyless) {
        events.read(fill.table.table.name(), fill.table.definitions, row.outputs());
        placer.count(record, fill.table.definitions, row.outputs(), 1);
        batch.include(record);
      } else {
        placeWhereUnknown(fill.table, record, row);
      }
    }
    events.deliver();
  }

  private void placeWhereUnknown(BoundTable table, RowRecord record, Fill.SelectedRow row) {
    List<BoundDefinition> all = table.definitions;
    List<BoundDefinition> definitions = new ArrayList<>();
    List<List<Output>> outputs = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      if (record.get(all.get(i).id()) == null) {
        definitions.add(all.get(i));
        outputs.add(row.outputs().get(i));
      }
    }
    if (BoundTable.selectsAny(outputs)) {
      place(table, record, definitions, outputs, row.held());
    }
  }

  private void place(
      BoundTable table,
      RowRecord record,
      List<BoundDefinition> definitions,
      List<List<Output>> outputs,
      byte[] held) {
    events.read(table.table.name(), definitions, outputs);
    placer.place(record, definitions, outputs, false);
    if (held.length == 0) {
      batch.includeNew(record);
    } else {
      // Another definition's read may have left a note already.
      LargeValueNote.write(record, held, null, batch);
      batch.include(record);
    }
  }
}

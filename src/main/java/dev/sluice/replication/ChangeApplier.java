package dev.sluice.replication;

import dev.sluice.plan.run.Output;
import dev.sluice.replication.LargeValues.Completed;
import dev.sluice.replication.TrackedTable.Stage;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.source.SourceRow;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.TableShape;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Turns streamed transactions into operations, lookup entries and row state. */
final class ChangeApplier {
  private final Source source;
  private final Journal journal;
  private final BatchBuilder batch;
  private final CheckpointGate gate;
  private final Followers followers;
  private final Snapshots snapshots;
  private final Retractor retractor;
  private final Events events;
  private final Shapes shapes;
  private final RowPlacer placer;
  private final Tuning tuning;

  // Changes wait here so that their row state is read in one go.
  private List<RowEdit> edits = new ArrayList<>();
  private Ledger ledger;

  /** For each waiting transaction, by commit position, where the stream stood before it. */
  private final Map<Long, Long> startedAt = new HashMap<>();

  ChangeApplier(
      Source source,
      Journal journal,
      BatchBuilder batch,
      CheckpointGate gate,
      Followers followers,
      Snapshots snapshots,
      Retractor retractor,
      RowPlacer placer,
      Events events,
      Shapes shapes,
      Tuning tuning) {
    this.shapes = shapes;
    this.events = events;
    this.source = source;
    this.journal = journal;
    this.batch = batch;
    this.gate = gate;
    this.followers = followers;
    this.snapshots = snapshots;
    this.retractor = retractor;
    this.placer = placer;
    this.tuning = tuning;
    this.ledger = new Ledger(journal);
  }

  void apply(List<TransactionPart> parts) {
    long position = journal.position();
    for (TransactionPart part : parts) {
      StreamEvent.Begin transaction = part.begin();
      if (transaction != null && !part.changes().isEmpty()) {
        snapshots.streamed(transaction);
        startedAt.put(transaction.commitPosition(), position);
        gather(part, transaction);
      }
      position = Math.max(position, part.end());
    }
    applyEdits();
    TransactionPart last = parts.getLast();
    if (last.end() != 0) {
      journal.reached(position);
      parts.reversed().stream()
          .map(TransactionPart::begin)
          .filter(Objects::nonNull)
          .findFirst()
          .ifPresent(journal::endsWith);
    } else {
      appliedUpTo(Objects.requireNonNull(last.begin()), last.firstChange() + last.changes().size());
    }
    startedAt.clear();
  }

  private void gather(TransactionPart part, StreamEvent.Begin transaction) {
    long stored = journal.appliedChanges(transaction.commitPosition());
    long number = part.firstChange();
    for (StreamEvent event : part.changes()) {
      number++;
      if (number <= stored) {
        continue;
      }
      if (event instanceof StreamEvent.RowChange change) {
        for (BoundTable table : followers.of(change.table(), transaction)) {
          edits.add(prepare(table, transaction, number, change));
        }
        for (ShapeTable table : shapes.registry.following(change.table())) {
          edits.add(prepare(table, transaction, number, table.inTableOrder(change)));
        }
      } else if (event instanceof StreamEvent.Truncate(List<TableShape> truncated)) {
        truncated.stream()
            .flatMap(shape -> shapes.registry.following(shape).stream())
            .forEach(table -> shapes.registry.dropAll(table, "it has been truncated"));
        List<BoundTable> tables =
            truncated.stream().flatMap(shape -> followers.of(shape, transaction).stream()).toList();
        if (!tables.isEmpty()) {
          applyEdits();
          appliedUpTo(transaction, number - 1);
          tables.forEach(table -> truncate(table.table, transaction));
        }
      }
    }
  }

  private RowEdit prepare(
      FollowedTable table,
      StreamEvent.Begin transaction,
      long number,
      StreamEvent.RowChange change) {
    RowRecord from = change.before() == null ? null : ledger.request(table.keyOf(change.before()));
    RowRecord to = null;
    if (change.after() != null && change.after() == change.before()) {
      to = from;
    } else if (change.after() != null) {
      StoreKey key = table.keyOf(change.after());
      to =
          followers.mayHaveState(table, change, transaction)
              ? ledger.request(key)
              : ledger.assumeNew(key);
    }
    return new RowEdit(table, transaction, number, change, from, to);
  }

  private void applyEdits() {
    ledger.read();
    var largeValues = new LargeValues(edits, source, journal, batch, gate, tuning.batchBytes() / 2);
    for (int i = 0; i < edits.size(); i++) {
      RowEdit edit = edits.get(i);
      switch (edit.table()) {
        case BoundTable table when table.table.isKeyless() -> count(table, edit);
        case BoundTable table when table.table.stage == Stage.BROKEN -> {}
        case ShapeTable table when table.isEmpty() -> {}
        case FollowedTable _ -> place(edit, i, largeValues);
      }
      boolean endsChange = i + 1 == edits.size() || !edit.isSameChange(edits.get(i + 1));
      if (endsChange && batch.bytes() >= tuning.batchBytes()) {
        appliedUpTo(edit.transaction(), edit.number());
        events.deliver();
        journal.commitInBackground();
      }
    }
    events.deliver();
    edits = new ArrayList<>();
    ledger = new Ledger(journal);
  }

  private void appliedUpTo(StreamEvent.Begin transaction, long changes) {
    journal.reached(Objects.requireNonNull(startedAt.get(transaction.commitPosition())));
    journal.endsWith(transaction);
    journal.applied(
        transaction.commitPosition(),
        Math.max(changes, journal.appliedChanges(transaction.commitPosition())));
  }

  private void place(RowEdit edit, int index, LargeValues largeValues) {
    FollowedTable table = edit.table();
    Completed completed;
    try {
      completed = largeValues.complete(index);
    } catch (SourceException e) {
      // Otherwise the same fetch would fail after every restart.
      switch (table) {
        case BoundTable _ when followers.isAltered(table.shape) ->
            followers.giveUp(table.table, edit.transaction());
        case ShapeTable shaped when shapes.hasChanged(shaped) ->
            shapes.registry.dropAll(shaped, "it has been altered");
        default -> throw e;
      }
      return;
    }
    if (completed == null) {
      if (table instanceof ShapeTable shaped) {
        shapes.placer.confirm(shaped, edit);
      }
      return;
    }
    RowRecord from = edit.from();
    RowRecord to = edit.to();
    // Values stay held for a row that is no longer selected, so that no row is fetched again and
    // again.
    boolean wasHeld = from != null && from.get(LargeValueNote.DEFINITION) != null;
    table.table.holdsUnselectedValues |= completed.fetch() != null && gate.isStarving();
    SourceRow row = completed.row();
    boolean isSelected =
        switch (table) {
          case BoundTable bound -> place(bound, edit, row);
          case ShapeTable shaped -> shapes.placer.change(shaped, edit, completed);
        };
    if (from != null && from != to) {
      largeValues.hold(from, HeldValues.NONE, null);
    }
    SourceRow streamed = edit.change().after();
    if (to != null && streamed != null) {
      largeValues.hold(
          to,
          row != null && (wasHeld || isSelected || table.table.holdsUnselectedValues)
              ? HeldValues.encode(table, row, streamed)
              : HeldValues.NONE,
          completed.fetch());
    }
  }

  /** Returns whether any definition selects the new row. */
  private boolean place(BoundTable table, RowEdit edit, @Nullable SourceRow row) {
    if (edit.from() != null && edit.from() != edit.to()) {
      place(table, edit.from(), table.evaluate(null));
    }
    SortedMap<Integer, List<Output>> outputs = table.evaluate(row);
    events.changed(table, edit, outputs, false);
    boolean isSelected = !outputs.isEmpty();
    if (edit.to() != null) {
      place(table, edit.to(), outputs);
    }
    return isSelected;
  }

  private void place(BoundTable table, RowRecord record, SortedMap<Integer, List<Output>> outputs) {
    placer.place(record, table.definitions, table.withFormer(record, outputs), true);
    batch.include(record);
    if (table.isFilling) {
      snapshots.touched(table.table, record.row);
    }
  }

  private void count(BoundTable table, RowEdit edit) {
    boolean isScanned = table.isFilling && Snapshots.scanIncludes(table.table, edit.transaction());
    SortedMap<Integer, List<Output>> after = table.evaluate(edit.change().after());
    events.changed(table, edit, after, isScanned);
    // The old row goes first: a snapshot filter may have left it uncounted.
    count(table, edit.from(), table.evaluate(edit.change().before()), isScanned, -1);
    count(table, edit.to(), after, isScanned, 1);
  }

  private void count(
      BoundTable table,
      @Nullable RowRecord record,
      SortedMap<Integer, List<Output>> outputs,
      boolean isScanned,
      int delta) {
    if (record == null) {
      return;
    }
    outputs.keySet().removeIf(i -> isScanned && table.definitions.get(i).filling());
    placer.count(record, table.definitions, outputs, delta);
    batch.include(record);
  }

  private void truncate(TrackedTable table, StreamEvent.Begin transaction) {
    if (transaction.commitPosition() <= gate.aheadUntil()) {
      gate.rowWasAhead(transaction.commitPosition());
    }
    boolean endsFill =
        !table.filling.isEmpty()
            && !(table.isKeyless() && Snapshots.scanIncludes(table, transaction));
    retractor.retract(table, endsFill ? table.followers() : table.filled, true);
    if (endsFill) {
      snapshots.truncated(table);
    }
  }
}

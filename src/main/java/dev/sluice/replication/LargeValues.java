package dev.sluice.replication;

import dev.sluice.replication.LargeValueNote.Fetch;
import dev.sluice.source.FetchedRows;
import dev.sluice.source.Source;
import dev.sluice.source.SourceRow;
import dev.sluice.source.StreamEvent;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Completes the updates of one run of edits from which Postgres left out large values: with held
 * values if there are any, and otherwise by fetching the row.
 *
 * <p>A fetched row is used whole, and the updates that it already includes are skipped. Mixing its
 * values with an older update's would make a row that never existed, which could carry a later
 * owner's text into an earlier owner's bucket.
 */
final class LargeValues {
  private static final int LOOKAHEAD = 1000;

  /**
   * The row to evaluate: null if it is gone by now.
   *
   * @param overlapsFetch whether it was fetched, or an earlier fetch saw this change already
   */
  record Completed(@Nullable SourceRow row, @Nullable Fetch fetch, boolean overlapsFetch) {}

  private record Fetched(FetchedRows.Version version, Fetch fetch) {}

  private final List<RowEdit> edits;
  private final Source source;
  private final Journal journal;
  private final BatchBuilder batch;
  private final CheckpointGate gate;
  private final int maxBytes;
  private Map<StoreKey, byte[]> loaded = new HashMap<>();
  private final Map<Integer, Fetched> fetched = new HashMap<>();
  private long fetchedBytes;

  LargeValues(
      List<RowEdit> edits,
      Source source,
      Journal journal,
      BatchBuilder batch,
      CheckpointGate gate,
      int maxBytes) {
    this.edits = edits;
    this.source = source;
    this.journal = journal;
    this.batch = batch;
    this.gate = gate;
    this.maxBytes = maxBytes;
  }

  /**
   * What the edit at this index leaves under its new key, or null if that has been applied already.
   */
  @Nullable Completed complete(int index) {
    RowEdit edit = edits.get(index);
    SourceRow row = edit.change().after();
    LargeValueNote note = LargeValueNote.of(edit.from());
    Fetch earlier = note == null ? null : note.fetch();
    boolean included = earlier != null && earlier.includes(edit.transaction());
    if (earlier != null && included && earlier.until() != edit.transaction().commitPosition()) {
      gate.rowWasAhead(earlier.until());
    }
    if (row == null || !edit.table().omitsUsedValue(row)) {
      return new Completed(row, null, included);
    }
    if (included && edit.from() == edit.to()) {
      return null;
    }
    if (!included && heldBytes(edit) > 0) {
      row = row.completedFrom(HeldValues.decode(edit.table().shape, held(index)));
    }
    if (edit.table().canEvaluate(row)) {
      return new Completed(row, null, included);
    }
    if (!fetched.containsKey(index)) {
      fetchFrom(index);
    }
    Fetched result = Objects.requireNonNull(fetched.remove(index));
    // A row that is synced already would go stale if the snapshot filter kept it out.
    boolean staysOut = result.version().excluded() && !isSynced(edit);
    if (staysOut) {
      // A restore of the source may undo the state that was excluded.
      gate.restsOn(result.fetch().until());
      return new Completed(null, result.fetch(), true);
    }
    gate.rowIsAheadUntil(result.fetch().until());
    return new Completed(result.version().row(), result.fetch(), true);
  }

  private static boolean isSynced(RowEdit edit) {
    RowRecord from = edit.from();
    return from != null
        && edit.table() instanceof BoundTable table
        && table.definitions.stream()
            .anyMatch(
                definition -> !RowEntry.decode(from.get(definition.id())).placements().isEmpty());
  }

  void hold(RowRecord record, byte[] values, @Nullable Fetch fetch) {
    LargeValueNote.write(record, values, fetch, batch);
    loaded.remove(record.row);
  }

  private static int heldBytes(RowEdit edit) {
    LargeValueNote note = LargeValueNote.of(edit.from());
    return note == null ? 0 : note.heldBytes();
  }

  private byte[] held(int index) {
    StoreKey row = Objects.requireNonNull(edits.get(index).from()).row;
    byte[] unstored = batch.held(row);
    if (unstored != null) {
      return unstored;
    }
    if (!loaded.containsKey(row)) {
      loadFrom(index);
    }
    return loaded.getOrDefault(row, HeldValues.NONE);
  }

  /** Reads this edit's held values, and with them those that the next edits will need. */
  private void loadFrom(int index) {
    Set<StoreKey> rows = new HashSet<>();
    long bytes = 0;
    for (int i = index; i < Math.min(edits.size(), index + LOOKAHEAD) && bytes < maxBytes; i++) {
      RowEdit edit = edits.get(i);
      SourceRow row = edit.change().after();
      RowRecord from = edit.from();
      if (from != null
          && row != null
          && edit.table().omitsUsedValue(row)
          && batch.held(from.row) == null
          && rows.add(from.row)) {
        bytes += heldBytes(edit);
      }
    }
    loaded = new HashMap<>(journal.settled().heldValues(rows));
  }

  /** Fetches this edit's row, and with it those that the next edits to its table seem to need. */
  private void fetchFrom(int index) {
    FollowedTable table = edits.get(index).table();
    List<Integer> wanted = new ArrayList<>();
    List<SourceRow> keys = new ArrayList<>();
    Set<RowRecord> seen = new HashSet<>();
    for (int i = index; i < Math.min(edits.size(), index + LOOKAHEAD); i++) {
      RowEdit edit = edits.get(i);
      SourceRow row = edit.change().after();
      if (edit.table() == table
          && row != null
          && seen.add(Objects.requireNonNull(edit.to()))
          && (i == index || (heldBytes(edit) == 0 && !table.canEvaluate(row)))) {
        wanted.add(i);
        keys.add(row);
      }
    }
    source.awaitVisible(
        wanted.stream()
            .mapToLong(i -> edits.get(i).transaction().transactionId())
            .distinct()
            .toArray());
    FetchedRows rows =
        source.fetch(table.shape, table.table.key, keys, table.table.terms.filter(), maxBytes);
    if (fetchedBytes > 2L * maxBytes) {
      fetched.clear();
      fetchedBytes = 0;
    }
    long mark = 0;
    for (int i = 0; i < rows.versions().size(); i++) {
      FetchedRows.Version version = rows.versions().get(i);
      StreamEvent.Begin transaction = edits.get(wanted.get(i)).transaction();
      boolean isCurrent = version.writtenBy() == transaction.transactionId();
      if (!isCurrent && mark == 0) {
        mark = source.mark();
      }
      var fetch = new Fetch(rows.visibility(), isCurrent ? transaction.commitPosition() : mark);
      fetched.put(wanted.get(i), new Fetched(version, fetch));
      fetchedBytes += version.row() == null ? 0 : version.row().buffer().length;
    }
  }
}

package dev.sluice.replication;

import dev.sluice.plan.run.Output;
import dev.sluice.store.Sha256;
import dev.sluice.store.StoreKey;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Moves a source row from the buckets and lookups it was in to those it is in now. */
final class RowPlacer {
  private final BatchBuilder batch;

  /** A row as a client knows it. Members of a family that agree on one share its operations. */
  private record ClientRow(Placement place, String type) {}

  RowPlacer(BatchBuilder batch) {
    this.batch = batch;
  }

  /**
   * Places a row of a keyed table.
   *
   * @param definitions whole families
   * @param outputs by position in {@code definitions}. Those that it leaves out stay as they are.
   * @param tombstones whether to mark the row for filling definitions that place it nowhere
   */
  void place(
      RowRecord record,
      List<BoundDefinition> definitions,
      SortedMap<Integer, List<Output>> outputs,
      boolean tombstones) {
    // Hashed, because the key need not be among the columns that the client may see.
    long subkey = ByteBuffer.wrap(Sha256.of(record.row.bytes())).getLong();
    Set<ClientRow> settled = new HashSet<>(4);
    List<List<Placement>> before = new ArrayList<>(outputs.size());
    for (var output : outputs.entrySet()) {
      BoundDefinition definition = definitions.get(output.getKey());
      List<Output> found = output.getValue();
      before.add(RowEntry.decode(record.get(definition.id())).placements());
      List<Placement> now =
          switch (definition.definition().kind()) {
            case BUCKET_DATA -> put(definition, found, subkey, settled);
            case LOOKUP -> replaceLookups(definition, before.getLast(), found);
            case EVENT -> List.of();
          };
      // A row that has raised an event is marked too, so that a resumed read does not raise it
      // again.
      boolean marked = definition.filling() && (tombstones || !found.isEmpty());
      byte[] nowhere = marked ? RowEntry.TOMBSTONE : null;
      record.set(definition.id(), now.isEmpty() ? nowhere : new RowEntry(1, now).encode());
    }
    int next = 0;
    for (int position : outputs.keySet()) {
      BoundDefinition definition = definitions.get(position);
      List<Placement> former = before.get(next++);
      if (definition.definition().kind() == Definition.Kind.BUCKET_DATA) {
        for (Placement place : former) {
          if (settled.add(new ClientRow(place, definition.projection().outputTable()))) {
            batch.remove(place, definition.type(), subkey);
          }
        }
      }
    }
  }

  /** Counts one more or one fewer copy of a keyless row, which is placed while it has any. */
  void count(
      RowRecord record,
      List<BoundDefinition> definitions,
      SortedMap<Integer, List<Output>> outputs,
      int delta) {
    SortedMap<Integer, List<Output>> crossing = new TreeMap<>();
    Map<Integer, Integer> copies = new HashMap<>();
    for (var output : outputs.entrySet()) {
      BoundDefinition definition = definitions.get(output.getKey());
      if (definition.isEvent()) {
        continue;
      }
      int before = RowEntry.decode(record.get(definition.id())).copies();
      // A count stays below zero if the read has left out a row that was deleted meanwhile.
      int after = definition.filling() ? before + delta : Math.max(0, Math.max(0, before) + delta);
      copies.put(definition.id(), after);
      if ((before > 0) != (after > 0)) {
        crossing.put(output.getKey(), after > 0 ? output.getValue() : List.of());
      }
    }
    place(record, definitions, crossing, false);
    copies.forEach((id, count) ->
        record.set(
            id,
            count == 0
                ? null
                : new RowEntry(count, RowEntry.decode(record.get(id)).placements()).encode()));
  }

  private List<Placement> put(
      BoundDefinition definition, List<Output> outputs, long subkey, Set<ClientRow> settled) {
    List<Placement> now = new ArrayList<>(outputs.size());
    for (Output output : outputs) {
      var place = new Placement(keyOf(definition, output), output.id(), 0);
      now.add(place);
      if (settled.add(new ClientRow(place, definition.projection().outputTable()))) {
        batch.put(place, definition.type(), subkey, output.data(), true);
      }
    }
    return now;
  }

  private List<Placement> replaceLookups(
      BoundDefinition definition, List<Placement> before, List<Output> outputs) {
    Map<Placement, Placement> unwanted = new LinkedHashMap<>();
    before.forEach(place -> unwanted.put(place, place));
    List<Placement> now = new ArrayList<>(outputs.size());
    for (Output output : outputs) {
      var place = new Placement(keyOf(definition, output), output.data(), 0);
      Placement kept = unwanted.remove(place);
      now.add(kept != null ? kept : batch.beginLookup(place));
    }
    unwanted.values().forEach(batch::endLookup);
    return now;
  }

  private static StoreKey keyOf(BoundDefinition definition, Output output) {
    return StoreKey.of(definition.definition().owner(), output.key().json());
  }
}

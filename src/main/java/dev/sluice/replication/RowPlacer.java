package dev.sluice.replication;

import dev.sluice.plan.Output;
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
   * @param outputs of each definition
   * @param tombstones whether to mark the row for filling definitions that place it nowhere
   */
  void place(
      RowRecord record,
      List<BoundDefinition> definitions,
      List<List<Output>> outputs,
      boolean tombstones) {
    // Hashed, because the key need not be among the columns that the client may see.
    long subkey = ByteBuffer.wrap(Sha256.of(record.row.bytes())).getLong();
    Set<ClientRow> settled = new HashSet<>(4);
    List<List<Placement>> before = new ArrayList<>(definitions.size());
    for (int i = 0; i < definitions.size(); i++) {
      BoundDefinition definition = definitions.get(i);
      byte[] entry = record.get(definition.id());
      before.add(RowEntry.decode(entry).placements());
      if (entry == null && outputs.get(i).isEmpty() && !definition.filling()) {
        continue;
      }
      List<Placement> now =
          switch (definition.definition().kind()) {
            case BUCKET_DATA -> put(definition, outputs.get(i), subkey, settled);
            case LOOKUP -> replaceLookups(definition, before.get(i), outputs.get(i));
            case EVENT -> List.of();
          };
      // A row that has raised an event is marked too, so that a resumed read does not raise it
      // again.
      boolean marked = definition.filling() && (tombstones || !outputs.get(i).isEmpty());
      byte[] nowhere = marked ? RowEntry.TOMBSTONE : null;
      record.set(definition.id(), now.isEmpty() ? nowhere : new RowEntry(1, now).encode());
    }
    for (int i = 0; i < definitions.size(); i++) {
      BoundDefinition definition = definitions.get(i);
      if (definition.definition().kind() == Definition.Kind.BUCKET_DATA) {
        for (Placement place : before.get(i)) {
          if (settled.add(new ClientRow(place, definition.projection().outputTable()))) {
            batch.remove(place, definition.type(), subkey);
          }
        }
      }
    }
  }

  /** Counts one more or one fewer copy of a keyless row, which is placed while it has any. */
  void count(
      RowRecord record, List<BoundDefinition> definitions, List<List<Output>> outputs, int delta) {
    List<BoundDefinition> crossing = new ArrayList<>();
    List<List<Output>> crossingOutputs = new ArrayList<>();
    Map<Integer, Integer> copies = new HashMap<>();
    for (int i = 0; i < definitions.size(); i++) {
      BoundDefinition definition = definitions.get(i);
      if (outputs.get(i).isEmpty() || definition.isEvent()) {
        continue;
      }
      int before = RowEntry.decode(record.get(definition.id())).copies();
      // A count stays below zero if the read has left out a row that was deleted meanwhile.
      int after = definition.filling() ? before + delta : Math.max(0, Math.max(0, before) + delta);
      copies.put(definition.id(), after);
      if ((before > 0) != (after > 0)) {
        crossing.add(definition);
        crossingOutputs.add(after > 0 ? outputs.get(i) : List.of());
      }
    }
    place(record, crossing, crossingOutputs, false);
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
        batch.put(place, definition.type(), subkey, output.data());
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

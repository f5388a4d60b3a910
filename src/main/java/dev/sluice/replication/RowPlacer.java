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
import java.util.function.Predicate;

/** Moves a source row from the buckets and lookups it was in to those it is in now. */
final class RowPlacer {
  private final BatchBuilder batch;
  private final Precedence precedence;

  /** A row as a client knows it. Members of a family that agree on one share its operations. */
  private record ClientRow(Placement place, String type) {}

  /**
   * What one definition does with the row.
   *
   * @param puts those of its buckets in which no higher rank has the row
   */
  private record Move(
      BoundDefinition definition,
      List<Output> outputs,
      List<Placement> before,
      List<Placement> now,
      List<Placement> puts) {
    /** A client row is the same in each of its buckets. */
    Output row() {
      return outputs.getFirst();
    }
  }

  RowPlacer(BatchBuilder batch, Precedence precedence) {
    this.batch = batch;
    this.precedence = precedence;
  }

  /**
   * Places a row of a keyed table.
   *
   * @param definitions whole families, by rank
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
    List<Move> moves = new ArrayList<>(outputs.size());
    boolean wasInBucket = false;
    // The highest rank is asked first, as it has the say in a bucket that members share.
    for (var output : outputs.reversed().entrySet()) {
      BoundDefinition definition = definitions.get(output.getKey());
      Move move = plan(record, definition, output.getValue(), settled);
      wasInBucket |= isData(definition) && !move.before().isEmpty();
      moves.add(move);
    }
    Predicate<Definition> follows =
        other ->
            moves.stream().anyMatch(move -> move.definition().id() == other.id())
                || (record.get(other.id()) == null
                    && definitions.stream().anyMatch(bound -> bound.id() == other.id()));
    for (Move move : moves.reversed()) {
      BoundDefinition definition = move.definition();
      List<Placement> now =
          switch (definition.definition().kind()) {
            case BUCKET_DATA -> put(move, subkey, wasInBucket, follows);
            case LOOKUP -> replaceLookups(move.before(), move.now());
            case EVENT -> List.of();
          };
      // A row that has raised an event is marked too, so that a resumed read does not raise it
      // again.
      boolean marked = definition.filling() && (tombstones || !move.outputs().isEmpty());
      byte[] nowhere = marked ? RowEntry.TOMBSTONE : null;
      record.set(definition.id(), now.isEmpty() ? nowhere : new RowEntry(1, now).encode());
    }
    for (Move move : moves) {
      BoundDefinition definition = move.definition();
      for (Placement place : move.before()) {
        if (isData(definition)
            && !isLookup(place)
            && settled.add(new ClientRow(place, definition.projection().outputTable()))) {
          batch.remove(place, definition.type(), subkey);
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

  private static Move plan(
      RowRecord record, BoundDefinition definition, List<Output> outputs, Set<ClientRow> settled) {
    List<Placement> now = new ArrayList<>(outputs.size());
    List<Placement> puts = new ArrayList<>(outputs.size());
    for (Output output : outputs) {
      StoreKey key = StoreKey.of(definition.definition().owner(), output.key().json());
      var place = new Placement(key, isData(definition) ? output.id() : output.data(), 0);
      now.add(place);
      if (isData(definition)
          && settled.add(new ClientRow(place, definition.projection().outputTable()))) {
        puts.add(place);
      }
    }
    return new Move(
        definition, outputs, RowEntry.decode(record.get(definition.id())).placements(), now, puts);
  }

  /** Returns the placements for the row state. */
  private List<Placement> put(
      Move move, long subkey, boolean supersedes, Predicate<Definition> follows) {
    BoundDefinition definition = move.definition();
    int level = definition.definition().rank().level();
    if (!move.puts().isEmpty()) {
      for (Placement place : move.puts()) {
        batch.put(place, definition.type(), subkey, move.row().data(), supersedes);
      }
      precedence.put(
          level, definition.projection().outputTable(), move.row().id(), subkey, follows);
    }
    if (level == 0) {
      return move.now();
    }
    // A lookup entry must come first in row state.
    List<Placement> now = keepCopy(move, subkey);
    now.addAll(move.now());
    return now;
  }

  /** Returns the lookup entry that leads to the copy, if there is one now. */
  private List<Placement> keepCopy(Move move, long subkey) {
    BoundDefinition definition = move.definition();
    List<Placement> before = move.before().stream().filter(RowPlacer::isLookup).toList();
    if (!move.puts().isEmpty()) {
      var copy = new RankedCopy(definition.type(), subkey, move.puts(), move.row().data());
      return replaceLookups(before, List.of(copy.hold(definition, batch)));
    }
    if (!before.isEmpty()) {
      batch.hold(RankedCopy.key(definition.definition(), subkey), HeldValues.NONE);
    }
    return replaceLookups(before, List.of());
  }

  private List<Placement> replaceLookups(List<Placement> before, List<Placement> wanted) {
    Map<Placement, Placement> unwanted = new LinkedHashMap<>();
    before.forEach(place -> unwanted.put(place, place));
    List<Placement> now = new ArrayList<>(wanted.size());
    for (Placement place : wanted) {
      Placement kept = unwanted.remove(place);
      now.add(kept != null ? kept : batch.beginLookup(place));
    }
    unwanted.values().forEach(batch::endLookup);
    return now;
  }

  private static boolean isData(BoundDefinition definition) {
    return definition.definition().kind() == Definition.Kind.BUCKET_DATA;
  }

  private static boolean isLookup(Placement stored) {
    return stored.fromOp() != 0;
  }
}

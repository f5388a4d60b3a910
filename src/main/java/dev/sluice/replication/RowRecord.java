package dev.sluice.replication;

import static java.util.stream.Collectors.toMap;

import dev.sluice.store.RowState;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All row state entries of one source row, as stored and as changed since. */
final class RowRecord {
  private static final int MAX_SEARCHED = 16;

  final StoreKey row;
  private final List<Slot> slots = new ArrayList<>(1);

  /** Only for a row that is in many shapes. */
  private @Nullable Map<Integer, Slot> byDefinition;

  private static final class Slot {
    final int definition;
    byte @Nullable [] stored;
    byte @Nullable [] current;

    Slot(int definition) {
      this.definition = definition;
    }
  }

  RowRecord(StoreKey row) {
    this.row = row;
  }

  void load(RowState state) {
    Slot slot = slot(state.definition());
    slot.stored = state.entry();
    slot.current = state.entry();
  }

  byte @Nullable [] get(int definition) {
    Slot slot = find(definition);
    return slot == null ? null : slot.current;
  }

  void set(int definition, byte @Nullable [] entry) {
    Slot slot = entry == null ? find(definition) : slot(definition);
    if (slot != null) {
      slot.current = entry;
    }
  }

  /** Lists the entries that differ from the stored ones, and from then on counts them as stored. */
  void drainChanges(List<RowState> written, List<RowState> removed) {
    for (Slot slot : slots) {
      if (Arrays.equals(slot.stored, slot.current)) {
        continue;
      }
      if (slot.current == null) {
        removed.add(new RowState(row, slot.definition, RowEntry.TOMBSTONE));
      } else {
        written.add(new RowState(row, slot.definition, slot.current));
      }
      slot.stored = slot.current;
    }
  }

  /** The definitions that have an entry. */
  IntStream definitions() {
    return slots.stream().filter(slot -> slot.current != null).mapToInt(slot -> slot.definition);
  }

  private @Nullable Slot find(int definition) {
    if (byDefinition != null) {
      return byDefinition.get(definition);
    }
    for (Slot slot : slots) {
      if (slot.definition == definition) {
        return slot;
      }
    }
    return null;
  }

  private Slot slot(int definition) {
    Slot slot = find(definition);
    if (slot == null) {
      slot = new Slot(definition);
      slots.add(slot);
      if (byDefinition != null) {
        byDefinition.put(definition, slot);
      } else if (slots.size() > MAX_SEARCHED) {
        byDefinition =
            slots.stream()
                .collect(
                    toMap(
                        each -> each.definition, each -> each, (first, _) -> first, HashMap::new));
      }
    }
    return slot;
  }
}

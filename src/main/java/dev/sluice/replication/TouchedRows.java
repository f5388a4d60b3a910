package dev.sluice.replication;

import dev.sluice.store.StoreKey;
import java.util.BitSet;

/**
 * Remembers, in fixed space, which rows the stream has changed while their tables were being read.
 * It may name too many. A snapshot row that it does not name needs no look at the row state.
 */
final class TouchedRows {
  private static final int HASH_BITS = 24;

  private BitSet bits = new BitSet();

  void add(StoreKey row) {
    bits.set(bit(row));
  }

  boolean mayContain(StoreKey row) {
    return bits.get(bit(row));
  }

  void clear() {
    bits = new BitSet();
  }

  private static int bit(StoreKey row) {
    return (row.hashCode() * 0x9E3779B1) >>> (Integer.SIZE - HASH_BITS);
  }
}

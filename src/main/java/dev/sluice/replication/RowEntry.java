package dev.sluice.replication;

import dev.sluice.store.StoreKey;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one definition made of one source row: the content of a row state entry.
 *
 * @param copies how many identical rows a keyless table holds; below zero while deletes have
 *     arrived ahead of the rows being read
 */
record RowEntry(int copies, List<Placement> placements) {
  static final byte[] TOMBSTONE = new byte[0];
  private static final RowEntry NONE = new RowEntry(0, List.of());

  private static final int COUNTED = 1;
  private static final int WITH_OPS = 2;

  byte[] encode() {
    boolean counted = copies != 1;
    boolean withOps = !placements.isEmpty() && placements.getFirst().fromOp() != 0;
    int size = 1 + (counted ? Integer.BYTES : 0);
    for (Placement placement : placements) {
      size +=
          1
              + placement.key().bytes().length
              + Integer.BYTES
              + placement.value().length
              + (withOps ? Long.BYTES : 0);
    }
    var out =
        ByteBuffer.allocate(size).put((byte) ((counted ? COUNTED : 0) | (withOps ? WITH_OPS : 0)));
    if (counted) {
      out.putInt(copies);
    }
    for (Placement placement : placements) {
      byte[] key = placement.key().bytes();
      out.put((byte) key.length).put(key).putInt(placement.value().length).put(placement.value());
      if (withOps) {
        out.putLong(placement.fromOp());
      }
    }
    return out.array();
  }

  static RowEntry decode(byte @Nullable [] entry) {
    if (entry == null || entry.length == 0) {
      return NONE;
    }
    var in = ByteBuffer.wrap(entry);
    int flags = in.get();
    int copies = (flags & COUNTED) != 0 ? in.getInt() : 1;
    List<Placement> placements = new ArrayList<>(1);
    while (in.hasRemaining()) {
      byte[] key = new byte[Byte.toUnsignedInt(in.get())];
      byte[] value = new byte[in.get(key).getInt()];
      in.get(value);
      placements.add(
          new Placement(new StoreKey(key), value, (flags & WITH_OPS) != 0 ? in.getLong() : 0));
    }
    return new RowEntry(copies, placements);
  }
}

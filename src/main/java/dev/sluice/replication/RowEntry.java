package dev.sluice.replication;

import dev.sluice.source.PackedUuid;
import dev.sluice.store.StoreKey;
import dev.sluice.store.Varint;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one definition made of one source row: the content of a row state entry.
 *
 * <p>Stored as flags, the copies if they are not 1, and then for each placement its key, its value
 * and, in a lookup, its op id. A value starts with its length plus 1, or with 0 for a packed UUID.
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
    int maxSize = 1 + Integer.BYTES;
    for (Placement placement : placements) {
      maxSize +=
          1 + placement.key().bytes().length + placement.value().length + 2 * Varint.MAX_BYTES;
    }
    var out =
        ByteBuffer.allocate(maxSize)
            .put((byte) ((counted ? COUNTED : 0) | (withOps ? WITH_OPS : 0)));
    if (counted) {
      out.putInt(copies);
    }
    for (Placement placement : placements) {
      byte[] key = placement.key().bytes();
      putValue(out.put((byte) key.length).put(key), placement.value());
      if (withOps) {
        Varint.put(out, placement.fromOp());
      }
    }
    byte[] entry = new byte[out.position()];
    out.get(0, entry);
    return entry;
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
      var key = new StoreKey(getBytes(in, Byte.toUnsignedInt(in.get())));
      int length = Varint.getInt(in) - 1;
      byte[] value = length < 0 ? PackedUuid.get(in) : getBytes(in, length);
      placements.add(new Placement(key, value, (flags & WITH_OPS) != 0 ? Varint.get(in) : 0));
    }
    return new RowEntry(copies, placements);
  }

  private static void putValue(ByteBuffer out, byte[] value) {
    if (PackedUuid.fits(value)) {
      PackedUuid.put(out.put((byte) 0), value, 0);
    } else {
      Varint.put(out, value.length + 1L);
      out.put(value);
    }
  }

  static byte[] getBytes(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}

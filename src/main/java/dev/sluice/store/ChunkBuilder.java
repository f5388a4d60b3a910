package dev.sluice.store;

import java.util.ArrayList;
import java.util.List;

/**
 * Gathers operations of one bucket into a chunk. It keeps the arrays it is given, which must not
 * change before {@link #build}. Not thread-safe.
 */
public final class ChunkBuilder {
  record Operation(long op, OpKind kind, byte[] type, byte[] id, long subkey, byte[] data) {}

  private static final byte[] NO_DATA = {};
  private static final Recycler<ChunkEncoder> ENCODERS =
      new Recycler<>(ChunkEncoder::new, ChunkEncoder::close);

  private final StoreKey bucket;
  private final List<Operation> operations = new ArrayList<>();
  private long lastOp;
  private int textBytes;

  public ChunkBuilder(StoreKey bucket) {
    this.bucket = bucket;
  }

  public void put(long op, byte[] type, byte[] id, long subkey, byte[] data) {
    add(new Operation(op, OpKind.PUT, type, id, subkey, data));
  }

  public void remove(long op, byte[] type, byte[] id, long subkey) {
    add(new Operation(op, OpKind.REMOVE, type, id, subkey, NO_DATA));
  }

  /** The size of the operations so far, before compression. */
  public int bytes() {
    return textBytes + operations.size() * ChunkFormat.TYPICAL_ENTRY_BYTES;
  }

  public Chunk build(long position) {
    if (operations.isEmpty()) {
      throw new IllegalStateException("A chunk needs at least one operation.");
    }
    ChunkEncoder.Encoded encoded = ENCODERS.use(encoder -> encoder.encode(operations, textBytes));
    long firstOp = operations.getFirst().op();
    return new Chunk(
        new ChunkHeader(
            bucket, firstOp, lastOp, operations.size(), encoded.checksum(), bytes(), position),
        encoded.body());
  }

  private void add(Operation operation) {
    if (operation.op() <= lastOp) {
      throw new IllegalArgumentException(
          "Op ids must rise, but " + operation.op() + " follows " + lastOp + ".");
    }
    lastOp = operation.op();
    textBytes += operation.type().length + operation.id().length + operation.data().length;
    operations.add(operation);
  }
}

package dev.sluice.store;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * Gathers operations of one bucket into a chunk. It keeps the arrays it is given, which must not
 * change before {@link #build}. Not thread-safe.
 */
public final class ChunkBuilder {
  /** Unless it carries over a checksum, an operation gets one from its content. */
  record Operation(
      long op,
      OpKind kind,
      byte[] type,
      byte[] id,
      long subkey,
      byte[] data,
      OptionalInt checksum) {}

  private static final byte[] NO_DATA = {};
  private static final Recycler<ChunkEncoder> ENCODERS =
      new Recycler<>(ChunkEncoder::new, ChunkEncoder::close);

  private final StoreKey bucket;
  private final List<Operation> operations = new ArrayList<>();
  private long lastOp;
  private int textBytes;
  private boolean supersedes;

  /**
   * Links the native library now, so that neither its cost nor its failure falls on a first write.
   */
  public static void loadCompressor() {
    ENCODERS.use(_ -> true);
  }

  public ChunkBuilder(StoreKey bucket) {
    this.bucket = bucket;
  }

  public void put(long op, byte[] type, byte[] id, long subkey, byte[] data) {
    add(new Operation(op, OpKind.PUT, type, id, subkey, data, OptionalInt.empty()));
  }

  public void remove(long op, byte[] type, byte[] id, long subkey) {
    markSuperseding();
    add(new Operation(op, OpKind.REMOVE, type, id, subkey, NO_DATA, OptionalInt.empty()));
  }

  public void move(long op, int checksum) {
    add(new Operation(op, OpKind.MOVE, NO_DATA, NO_DATA, 0, NO_DATA, OptionalInt.of(checksum)));
  }

  public void clear(long op, int checksum) {
    add(new Operation(op, OpKind.CLEAR, NO_DATA, NO_DATA, 0, NO_DATA, OptionalInt.of(checksum)));
  }

  /** Adds the reader's operation as it is. */
  public void copy(ChunkReader from) {
    add(
        new Operation(
            from.op(),
            from.kind(),
            from.type(),
            from.id(),
            from.subkey(),
            from.data(),
            OptionalInt.of(from.checksum())));
  }

  /** Due for any PUT of a row that the log holds already. See {@link ChunkHeader#supersedes}. */
  public void markSuperseding() {
    supersedes = true;
  }

  /** The size of the operations so far, before compression. */
  public int bytes() {
    return textBytes + operations.size() * ChunkFormat.TYPICAL_ENTRY_BYTES;
  }

  /** Leaves the builder empty. */
  public Chunk build(long position) {
    return build(position, 0);
  }

  public Chunk build(long position, long compactedAt) {
    if (operations.isEmpty()) {
      throw new IllegalStateException("A chunk needs at least one operation.");
    }
    ChunkEncoder.Encoded encoded = ENCODERS.use(encoder -> encoder.encode(operations, textBytes));
    long firstOp = operations.getFirst().op();
    var header =
        new ChunkHeader(
            bucket,
            firstOp,
            lastOp,
            operations.size(),
            encoded.checksum(),
            bytes(),
            position,
            compactedAt,
            supersedes);
    // Left in an old list, the rows would outlive the next collections of the young generation.
    operations.clear();
    textBytes = 0;
    supersedes = false;
    return new Chunk(header, encoded.body());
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

package dev.sluice.store;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The last op id of each row that a run's superseding chunks name. Building it reads no other
 * chunk.
 *
 * <p>It is an open hash table in one array, since a map of objects would hold a sixth as many rows.
 * A row is known by its subkey and a 64-bit digest of its type and id. The digest's seed is random,
 * so that no user can choose ids that collide.
 */
public final class LatestOperations implements SupersededOperations {
  /** A subkey, a digest and an op id, which is 0 in a free slot. */
  private static final int SLOT_LONGS = 3;

  /** With a quarter of the slots free. */
  private static final int ROW_BYTES = SLOT_LONGS * Long.BYTES * 4 / 3;

  /** How many rows one table may hold in this process. */
  public static final int MAX_ROWS =
      (int) (Math.min(Runtime.getRuntime().maxMemory() / 16, 256 << 20) / ROW_BYTES);

  private static final long SEED = ThreadLocalRandom.current().nextLong();
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  private final long[] slots;
  private final int share;
  private final int shares;
  private int freeRows;
  private long lastOp;

  private LatestOperations(int maxRows, int share, int shares) {
    slots = new long[SLOT_LONGS * (maxRows + maxRows / 3 + 1)];
    freeRows = maxRows;
    this.share = share;
    this.shares = shares;
  }

  /** How many rows the table of these chunks can come to. */
  public static long rowsAtMost(List<ChunkHeader> headers) {
    long rows = 0;
    for (ChunkHeader header : headers) {
      rows += header.supersedes() ? header.count() : 0;
    }
    return rows;
  }

  public static long heapBytes(long rows) {
    return rows * ROW_BYTES;
  }

  /** The whole table, however large. */
  public static LatestOperations of(ChunkRun run) {
    return requireNonNull(of(run, Math.toIntExact(rowsAtMost(run.headers())), 0, 1));
  }

  /** The table of one of several even shares of the rows, or null if that has too many. */
  static @Nullable LatestOperations of(ChunkRun run, int maxRows, int share, int shares) {
    var latest = new LatestOperations(maxRows, share, shares);
    ChunkRun superseding = run.superseding();
    for (int chunk = 0; chunk < superseding.headers().size(); chunk++) {
      for (ChunkReader operation = superseding.read(chunk); operation.next(); ) {
        if (namesRow(operation) && !latest.add(operation)) {
          return null;
        }
      }
    }
    return latest;
  }

  private boolean add(ChunkReader operation) {
    long digest = digest(operation);
    if (!isInShare(digest)) {
      return true;
    }
    int at = find(operation.subkey(), digest);
    if (slots[at + 2] == 0 && freeRows-- == 0) {
      return false;
    }
    slots[at] = operation.subkey();
    slots[at + 1] = digest;
    slots[at + 2] = operation.op();
    lastOp = operation.op();
    return true;
  }

  @Override
  public boolean includes(ChunkReader operation) {
    if (operation.op() >= lastOp || !namesRow(operation)) {
      return false;
    }
    long digest = digest(operation);
    return isInShare(digest) && slots[find(operation.subkey(), digest) + 2] > operation.op();
  }

  private static boolean namesRow(ChunkReader operation) {
    return operation.kind() == OpKind.PUT || operation.kind() == OpKind.REMOVE;
  }

  /** By the digest's low bits, as its high bits choose the slot. */
  private boolean isInShare(long digest) {
    return shares == 1 || Integer.remainderUnsigned((int) digest, shares) == share;
  }

  /** Where the row's slot is, or the free one that it would take. */
  private int find(long subkey, long digest) {
    int at = SLOT_LONGS * (int) Math.unsignedMultiplyHigh(digest, slots.length / SLOT_LONGS);
    while (slots[at + 2] != 0 && (slots[at] != subkey || slots[at + 1] != digest)) {
      at = at + SLOT_LONGS == slots.length ? 0 : at + SLOT_LONGS;
    }
    return at;
  }

  private static long digest(ChunkReader operation) {
    var name =
        ByteBuffer.wrap(
            operation.buffer(),
            operation.typeOffset(),
            operation.typeLength() + operation.idLength());
    long digest = mix(SEED, ((long) operation.typeLength() << Integer.SIZE) | operation.idLength());
    while (name.remaining() >= Long.BYTES) {
      digest = mix(digest, name.getLong());
    }
    long rest = 0;
    while (name.hasRemaining()) {
      rest = (rest << Byte.SIZE) | Byte.toUnsignedLong(name.get());
    }
    return mix(mix(digest, rest), operation.subkey());
  }

  /** Folds the two halves of a 128-bit product. */
  private static long mix(long digest, long word) {
    long factor = digest ^ word;
    return (factor * MULTIPLIER) ^ Math.unsignedMultiplyHigh(factor, MULTIPLIER);
  }
}

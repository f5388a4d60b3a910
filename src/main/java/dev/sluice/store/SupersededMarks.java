package dev.sluice.store;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * A bit for each operation of a run. That is small enough to keep for any run, but making it reads
 * the run once for each share of its rows that fits in memory.
 */
public final class SupersededMarks implements SupersededOperations {
  /** What a chunk's marks cost apart from their bits, roughly. */
  private static final int CHUNK_OVERHEAD_BYTES = 64;

  private final long[] lastOps;
  private final List<BitSet> marks;

  private SupersededMarks(List<ChunkHeader> headers) {
    lastOps = headers.stream().mapToLong(ChunkHeader::lastOp).toArray();
    marks = headers.stream().map(_ -> new BitSet(0)).toList();
  }

  /** The first of these chunks, up to the last that supersedes. Nothing after it is superseded. */
  public static List<ChunkHeader> relevant(List<ChunkHeader> headers) {
    int end = headers.size();
    while (end > 0 && !headers.get(end - 1).supersedes()) {
      end--;
    }
    return headers.subList(0, end);
  }

  public static SupersededMarks of(ChunkRun run, int maxRows) {
    var found = new SupersededMarks(relevant(run.headers()));
    long rows = LatestOperations.rowsAtMost(run.headers());
    // Where operations repeat their rows, one share may do.
    int shares = 1;
    while (!found.mark(run, (int) Math.min(rows, maxRows), shares)) {
      shares = Math.toIntExact(Math.max(2L * shares, Math.ceilDiv(rows + rows / 16, maxRows)));
    }
    return found;
  }

  /** False if a share has too many rows. What it has marked by then is right all the same. */
  private boolean mark(ChunkRun run, int maxRows, int shares) {
    for (int share = 0; share < shares; share++) {
      LatestOperations latest = LatestOperations.of(run, maxRows, share, shares);
      if (latest == null) {
        return false;
      }
      for (int chunk = 0; chunk < marks.size(); chunk++) {
        for (ChunkReader operation = run.read(chunk); operation.next(); ) {
          if (latest.includes(operation)) {
            marks.get(chunk).set(operation.index());
          }
        }
      }
    }
    return true;
  }

  @Override
  public boolean includes(ChunkReader operation) {
    int found = Arrays.binarySearch(lastOps, operation.op());
    int chunk = found >= 0 ? found : -found - 1;
    return chunk < lastOps.length && marks.get(chunk).get(operation.index());
  }

  public long heapBytes() {
    return marks.stream().mapToLong(bits -> CHUNK_OVERHEAD_BYTES + bits.size() / Byte.SIZE).sum();
  }
}

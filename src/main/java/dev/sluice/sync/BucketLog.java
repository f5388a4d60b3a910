package dev.sluice.sync;

import dev.sluice.store.BehindHorizonException;
import dev.sluice.store.ChunkHeader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A bucket's totals and its newest chunk headers. It is read from the end, so a reader pays for
 * what it lacks and not for the bucket's history.
 */
final class BucketLog {
  /** A bucket's totals at a checkpoint, with the chunks that a client lacks to get there. */
  record Span(long count, int checksum, List<ChunkHeader> missing) {}

  private final List<ChunkHeader> headers = new ArrayList<>(0);
  private long count;
  private int checksum;
  private long droppedUpToOp;
  private long compactedAt;

  synchronized int size() {
    return headers.size();
  }

  synchronized void append(ChunkHeader header) {
    headers.add(header);
    addToTotals(header);
  }

  /** Adds the chunks that precede all those appended so far. */
  synchronized void prepend(List<ChunkHeader> earlier) {
    if (droppedUpToOp == 0) {
      headers.addAll(0, earlier);
    }
    earlier.forEach(this::addToTotals);
  }

  /** Past the limit, drops headers down to half of it, so that it seldom has to. */
  synchronized void trim(int maxHeaders) {
    if (headers.size() > maxHeaders) {
      List<ChunkHeader> oldest = headers.subList(0, headers.size() - maxHeaders / 2);
      droppedUpToOp = oldest.getLast().lastOp();
      oldest.clear();
    }
  }

  /**
   * The span from a client's position to a checkpoint, unless it needs headers that were dropped.
   *
   * @throws BehindHorizonException if the log has been compacted past the checkpoint
   */
  synchronized @Nullable Span span(long afterOp, long upToOp) {
    if (upToOp < compactedAt) {
      throw new BehindHorizonException(upToOp);
    }
    if (Math.min(afterOp, upToOp) < droppedUpToOp) {
      return null;
    }
    long countThen = count;
    int checksumThen = checksum;
    int end = headers.size();
    while (end > 0 && headers.get(end - 1).lastOp() > upToOp) {
      ChunkHeader later = headers.get(--end);
      if (later.firstOp() <= upToOp) {
        throw new BehindHorizonException(upToOp);
      }
      countThen -= later.count();
      checksumThen -= later.checksum();
    }
    int start = end;
    while (start > 0 && headers.get(start - 1).lastOp() > afterOp) {
      start--;
    }
    return new Span(countThen, checksumThen, List.copyOf(headers.subList(start, end)));
  }

  private void addToTotals(ChunkHeader header) {
    count += header.count();
    checksum += header.checksum();
    compactedAt = Math.max(compactedAt, header.compactedAt());
  }
}

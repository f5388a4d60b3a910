package dev.sluice.replication;

import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkBuilder;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkReader;
import dev.sluice.store.ChunkRun;
import dev.sluice.store.LogCleaner.Replacement;
import dev.sluice.store.OpKind;
import dev.sluice.store.StoreKey;
import dev.sluice.store.SupersededOperations;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Rewrites a run of chunks: small ones are merged, a superseded operation becomes a MOVE, and a
 * start without rows becomes one CLEAR. Op ids and the sum of checksums stay, so a client can go on
 * from any position. Each replacement is atomic, and right whether or not the next one follows.
 */
final class ChunkRewriter {
  /** Chunks are merged until they have this size. */
  static final int MERGED_BYTES = 128 << 10;

  private static final int MAX_REPLACED = 500;

  // What an operation costs in a download, apart from its type, id and data.
  private static final int ROW_FRAME_BYTES = 130;
  private static final int MOVE_BYTES = 55;

  /** A chunk of the result, with the download sizes of its rows and of all else in it. */
  record Weighed(ChunkHeader header, long liveBytes, long deadBytes) {}

  private final ChunkRun run;
  private final Consumer<Replacement> replace;
  private final StoreKey bucket;
  private final long compactedAt;
  private final List<Weighed> result = new ArrayList<>();
  private final List<ChunkHeader> replaced = new ArrayList<>();
  private ChunkBuilder builder;
  private boolean isChanged;
  private long liveBytes;
  private long deadBytes;

  private boolean isBeforeFirstRow;
  private long clearOp;
  private int clearChecksum;

  private ChunkRewriter(ChunkRun run, Consumer<Replacement> replace, long compactedAt) {
    this.run = run;
    this.replace = replace;
    this.compactedAt = compactedAt;
    bucket = run.headers().getFirst().bucket();
    builder = new ChunkBuilder(bucket);
    isBeforeFirstRow = compactedAt != 0;
  }

  /** Compacts a bucket's whole log up to the horizon. */
  static List<Weighed> compact(
      ChunkRun log, Consumer<Replacement> replace, long horizon, int maxRows) {
    return new ChunkRewriter(log, replace, horizon).rewrite(SupersededOperations.in(log, maxRows));
  }

  /** Only merges, which needs no look at the rest of the log. */
  static void merge(ChunkRun run, Consumer<Replacement> replace) {
    new ChunkRewriter(run, replace, 0).rewrite(SupersededOperations.NONE);
  }

  private List<Weighed> rewrite(SupersededOperations superseded) {
    for (int chunk = 0; chunk < run.headers().size(); chunk++) {
      for (ChunkReader operation = run.read(chunk); operation.next(); ) {
        add(operation, superseded.includes(operation));
      }
      replaced.add(run.headers().get(chunk));
      if (compactedAt == 0 && replaced.getLast().supersedes()) {
        builder.markSuperseding();
      }
      // What it superseded has gone by the time it is stored, which its header must say.
      isChanged |= compactedAt != 0 && replaced.getLast().supersedes();
      boolean isLast = chunk == run.headers().size() - 1;
      if (isLast || builder.bytes() >= MERGED_BYTES || replaced.size() >= MAX_REPLACED) {
        // The last chunk's header records how far the log has been compacted.
        isChanged |= isLast && compactedAt != 0;
        store(isLast);
      }
    }
    return result;
  }

  private void add(ChunkReader operation, boolean isSuperseded) {
    boolean isRow = operation.kind() == OpKind.PUT && !isSuperseded;
    if (isBeforeFirstRow && !isRow) {
      clearOp = operation.op();
      clearChecksum += operation.checksum();
      isChanged |= operation.kind() != OpKind.CLEAR;
      return;
    }
    if (isBeforeFirstRow && clearOp != 0) {
      builder.clear(clearOp, clearChecksum);
    }
    isBeforeFirstRow = false;
    if (isSuperseded || operation.kind() == OpKind.MOVE) {
      builder.move(operation.op(), operation.checksum());
      isChanged |= isSuperseded;
      deadBytes += MOVE_BYTES;
      return;
    }
    builder.copy(operation);
    int bytes =
        ROW_FRAME_BYTES + operation.typeLength() + operation.idLength() + operation.dataLength();
    // Appending a row again can leave a MOVE of a later query's version, which must not be a reason
    // to do it again.
    liveBytes += isRow ? Math.max(bytes, Reviver.TOLERATED * MOVE_BYTES) : 0;
    deadBytes += isRow ? 0 : bytes;
  }

  private void store(boolean isLast) {
    if (isBeforeFirstRow) {
      builder.clear(clearOp, clearChecksum);
    }
    ChunkHeader stored = replaced.getLast();
    if (isChanged || replaced.size() > 1) {
      Chunk chunk = builder.build(stored.position(), compactedAt);
      replace.accept(new Replacement(List.copyOf(replaced), chunk));
      stored = chunk.header();
    }
    replaced.clear();
    if (isBeforeFirstRow && !isLast) {
      // The next CLEAR takes in this one's checksum, and so must take its place.
      replaced.add(stored);
    } else {
      result.add(new Weighed(stored, liveBytes, deadBytes));
    }
    builder = new ChunkBuilder(bucket);
    isChanged = false;
    liveBytes = 0;
    deadBytes = 0;
  }
}

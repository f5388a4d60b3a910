package dev.sluice.sync;

import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkReader;
import dev.sluice.store.ChunkRun;
import dev.sluice.store.LatestOperations;
import dev.sluice.store.OpKind;
import dev.sluice.store.SupersededOperations;
import java.util.List;

/**
 * Keeps a bucket's past out of one round of a download. An operation that would only show what a
 * row once was is sent as a MOVE with the same checksum, so sums and positions hold.
 *
 * @param startsEmpty whether the client began the round with nothing of the bucket
 */
record HistoryMask(SupersededOperations superseded, boolean startsEmpty) {
  /** For all that the client lacks of the bucket at the start of a round. */
  static HistoryMask of(ClientBucket bucket, ChunkCache chunks, Lines lines) {
    return new HistoryMask(superseded(bucket.missing(), chunks, lines), bucket.position() == 0);
  }

  private static SupersededOperations superseded(
      List<ChunkHeader> missing, ChunkCache chunks, Lines lines) {
    long rows = LatestOperations.rowsAtMost(missing);
    if (rows == 0 || (missing.size() == 1 && rows == 1)) {
      return SupersededOperations.NONE;
    }
    long chunkBytes =
        missing.stream().filter(ChunkHeader::supersedes).mapToLong(ChunkHeader::bytes).sum();
    return rows <= LatestOperations.MAX_ROWS
            && lines.mayHold(
                LatestOperations.heapBytes(rows) + Math.min(chunkBytes, ChunkRun.PAGE_BYTES))
        ? LatestOperations.of(new ChunkRun(chunks::get, missing))
        : chunks.supersededIn(missing);
  }

  OpKind kindToSend(ChunkReader operation) {
    // A client that has never had a row need not learn its id.
    return (startsEmpty && operation.kind() == OpKind.REMOVE) || superseded.includes(operation)
        ? OpKind.MOVE
        : operation.kind();
  }
}

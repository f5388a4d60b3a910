package dev.sluice.store;

/** A stored chunk cannot be read. */
public final class DamagedChunkException extends RuntimeException {
  DamagedChunkException(ChunkHeader header, String cause) {
    super(
        "The stored operations %d to %d of bucket family %d cannot be read: %s"
            .formatted(header.firstOp(), header.lastOp(), header.bucket().owner(), cause));
  }
}

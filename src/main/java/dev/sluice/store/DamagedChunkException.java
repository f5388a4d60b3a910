package dev.sluice.store;

/** A stored chunk cannot be read. */
public final class DamagedChunkException extends RuntimeException {
  private final int owner;

  static final String REMEDY = "Restore the storage database, or empty it to replicate afresh.";

  DamagedChunkException(ChunkHeader header, String cause) {
    super(
        "The stored operations %d to %d of bucket family %d cannot be read: %s"
            .formatted(header.firstOp(), header.lastOp(), header.bucket().owner(), cause));
    owner = header.bucket().owner();
  }

  public int owner() {
    return owner;
  }
}

package dev.sluice.store;

import java.util.List;

/** A chunk has been compacted or deleted since its header was read. */
public final class ChunkGoneException extends RuntimeException {
  private final transient List<StoreKey> buckets;

  public ChunkGoneException(List<StoreKey> buckets) {
    super("Chunks of buckets " + buckets + " have been replaced.", null, false, false);
    this.buckets = buckets;
  }

  public List<StoreKey> buckets() {
    return buckets;
  }
}

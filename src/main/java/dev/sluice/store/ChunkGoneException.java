package dev.sluice.store;

/** A chunk has been compacted or deleted since its header was read. */
public final class ChunkGoneException extends RuntimeException {
  public ChunkGoneException(StoreKey bucket) {
    super("A chunk of bucket " + bucket + " has been replaced.", null, false, false);
  }
}

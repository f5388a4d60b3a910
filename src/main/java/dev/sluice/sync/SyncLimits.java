package dev.sluice.sync;

/**
 * What clients may ask of one process.
 *
 * @param maxConnections streams open at once
 * @param maxBuckets buckets of one stream
 * @param maxLookupResults distinct lookup results read to find the buckets of one stream
 */
public record SyncLimits(int maxConnections, int maxBuckets, int maxLookupResults) {
  public static final SyncLimits DEFAULT = new SyncLimits(20_000, 100_000, 1_000_000);

  public SyncLimits {
    if (maxConnections < 1 || maxBuckets < 1 || maxLookupResults < 1) {
      throw new IllegalArgumentException(
          "The limits on connections, buckets and lookup results must each be at least 1.");
    }
  }
}

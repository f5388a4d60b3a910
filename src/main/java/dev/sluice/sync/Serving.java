package dev.sluice.sync;

import dev.sluice.replication.Deployments;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.LogStore;

/**
 * The feed and the caches for one history of the store. After a rewind, ids mean other things than
 * before, so all of this is thrown away, together with the streams that use it.
 */
final class Serving implements AutoCloseable {
  final WatchIndex index = new WatchIndex();
  final BucketLogs buckets;
  final ChunkCache chunks;
  final Entitlements entitlements;
  final Feed feed;
  final LogReader reader;

  private final LogStore log;
  private final long rewoundAt;
  private final Runnable unsubscribe;

  Serving(LogStore log, Deployments deployments, SyncLimits limits, ClientMemory memory) {
    this.log = log;
    rewoundAt = log.rewoundAt();
    buckets = new BucketLogs(log);
    chunks = new ChunkCache(log);
    entitlements = new Entitlements(log, deployments, limits);
    feed = new Feed(log, index, buckets, chunks);
    reader = new LogReader(feed, index, buckets, chunks, memory.largeRows());
    feed.start();
    unsubscribe = log.subscribe(feed);
    // A commit may have come between the two.
    feed.committedElsewhere();
  }

  boolean hasEnded() {
    return index.isClosed() || rewoundAt != log.rewoundAt();
  }

  /** The newest checkpoint, unless it is from before the store went back. */
  Checkpoint checkpoint() {
    Checkpoint checkpoint = index.checkpoint();
    if (checkpoint.op() < log.rewoundAt()) {
      throw ApiException.unavailable(
          "The service's storage has gone back to an earlier state, and is being filled again.");
    }
    return checkpoint;
  }

  /** The same, if it is one of a sync config. */
  Checkpoint served() {
    Checkpoint checkpoint = checkpoint();
    if (checkpoint.layout() == 0) {
      throw new ApiException(
          500,
          "PSYNC_S2302",
          "No sync config is active yet.",
          "Deploy one, or wait until its tables have been read.");
    }
    return checkpoint;
  }

  /** Ends the open streams. */
  @Override
  public void close() {
    unsubscribe.run();
    feed.close();
  }
}

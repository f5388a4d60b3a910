package dev.sluice.sync;

import static java.util.Objects.requireNonNull;

import dev.sluice.store.Checkpoint;
import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkGoneException;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.StoreKey;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The log as this process serves it, for another protocol that shares the feed and the caches. */
public final class LogReader {
  private final Feed feed;
  private final WatchIndex index;
  private final BucketLogs buckets;
  private final ChunkCache chunks;
  private final MemoryBudget memory;

  LogReader(
      Feed feed, WatchIndex index, BucketLogs buckets, ChunkCache chunks, MemoryBudget memory) {
    this.feed = feed;
    this.index = index;
    this.buckets = buckets;
    this.chunks = chunks;
    this.memory = memory;
  }

  public Checkpoint checkpoint() {
    return index.checkpoint();
  }

  /** Returns once every commit made before the call has been taken in. */
  public void catchUp() {
    feed.catchUp();
  }

  /** Notes every change to these keys from the current checkpoint on. */
  public WatchIndex.Watch watch(Set<StoreKey> keys) {
    WatchIndex.Watch watch = index.open();
    watch.follow(keys, index.checkpoint());
    watch.clear();
    return watch;
  }

  /**
   * The chunks that hold a log's operations after one op id, up to a checkpoint.
   *
   * @throws dev.sluice.store.BehindHorizonException if the checkpoint is too old
   */
  public List<ChunkHeader> headers(StoreKey log, long afterOp, Checkpoint upTo) {
    return requireNonNull(buckets.spans(Map.of(log, afterOp), upTo.op()).get(log)).missing();
  }

  /**
   * These chunks of one log, in order.
   *
   * @throws ChunkGoneException if one has been merged or deleted. The next headers will be fresh.
   */
  public List<Chunk> chunks(List<ChunkHeader> headers) {
    Map<ChunkHeader, Chunk> found = chunks.get(headers);
    for (ChunkHeader header : headers) {
      if (!found.containsKey(header)) {
        buckets.forget(header.bucket());
        throw new ChunkGoneException(List.of(header.bucket()));
      }
    }
    return headers.stream().map(found::get).toList();
  }

  /** A part of the memory that all clients share for large responses. */
  public MemoryBudget.Share memory() {
    return memory.share();
  }
}

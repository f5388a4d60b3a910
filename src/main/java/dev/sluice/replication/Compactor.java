package dev.sluice.replication;

import static java.util.stream.Collectors.groupingBy;

import dev.sluice.replication.ChunkRewriter.Weighed;
import dev.sluice.store.ChunkGoneException;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.DamagedChunkException;
import dev.sluice.store.LogCleaner;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreKey;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Gatherers;

/**
 * Decides which buckets are worth compacting. It touches only operations at or before the horizon,
 * so a rewritten log is right for every checkpoint that can still be read.
 */
final class Compactor {
  /** A log is read whole once it has grown by one part in this many, which bounds the work. */
  private static final int GROWTH = 8;

  private static final int MAX_SMALL_CHUNKS = 32;
  private static final int BUCKETS_PER_READ = 100;

  private final LogStore log;
  private final LogCleaner cleaner;
  private final int maxKeys;
  private final BiConsumer<List<Weighed>, Long> afterRewrite;
  private final Consumer<DamagedChunkException> damaged;

  /**
   * Calls {@code afterRewrite} with each log that it has compacted whole, and the horizon. It
   * passes over a {@code damaged} one.
   */
  Compactor(
      LogStore log,
      LogCleaner cleaner,
      int maxKeys,
      BiConsumer<List<Weighed>, Long> afterRewrite,
      Consumer<DamagedChunkException> damaged) {
    this.damaged = damaged;
    this.log = log;
    this.cleaner = cleaner;
    this.maxKeys = maxKeys;
    this.afterRewrite = afterRewrite;
  }

  /**
   * Compacts these buckets, resting as long as it works, so that it never takes a whole core.
   *
   * @param horizon must have been raised in the store
   * @param evenIfNotDue whether to compact a log that has hardly grown
   */
  void compact(Collection<StoreKey> buckets, long horizon, boolean evenIfNotDue) {
    for (List<StoreKey> some :
        buckets.stream().gather(Gatherers.windowFixed(BUCKETS_PER_READ)).toList()) {
      for (List<ChunkHeader> headers :
          log.headers(some, horizon).stream().collect(groupingBy(ChunkHeader::bucket)).values()) {
        long start = System.nanoTime();
        try {
          compactLog(headers, horizon, evenIfNotDue);
        } catch (ChunkGoneException _) {
          // Another process is compacting it, or it has been retired.
        } catch (DamagedChunkException e) {
          damaged.accept(e);
        }
        Threads.sleep(Duration.ofNanos(System.nanoTime() - start));
      }
    }
  }

  private void compactLog(List<ChunkHeader> headers, long horizon, boolean evenIfNotDue) {
    List<ChunkHeader> added = trailing(headers, header -> header.compactedAt() == 0);
    boolean hasGrown =
        GROWTH * sum(added, ChunkHeader::count) >= sum(headers, ChunkHeader::count)
            || GROWTH * sum(added, ChunkHeader::bytes) >= sum(headers, ChunkHeader::bytes);
    // A bucket that was written, yet has nothing new, was being compacted when its leader stopped.
    boolean isDue =
        evenIfNotDue || added.isEmpty() || (hasGrown && sum(headers, ChunkHeader::count) > 1);
    // A shape's pages must not change, so its chunks are only ever merged.
    if (isDue && !StoredShape.isLog(headers.getFirst().bucket())) {
      afterRewrite.accept(
          ChunkRewriter.compact(new ChunkRun(log, headers), cleaner, horizon, maxKeys), horizon);
      return;
    }
    List<ChunkHeader> small =
        trailing(added, header -> header.bytes() < ChunkRewriter.MERGED_BYTES);
    if (small.size() > MAX_SMALL_CHUNKS) {
      ChunkRewriter.merge(new ChunkRun(log, small), cleaner);
    }
  }

  private static List<ChunkHeader> trailing(
      List<ChunkHeader> headers, Predicate<ChunkHeader> test) {
    return headers.reversed().stream().takeWhile(test).toList().reversed();
  }

  private static long sum(List<ChunkHeader> headers, ToLongFunction<ChunkHeader> field) {
    return headers.stream().mapToLong(field).sum();
  }
}

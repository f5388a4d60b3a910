package dev.sluice.replication;

import static java.util.stream.Collectors.groupingBy;

import dev.sluice.replication.ChunkRewriter.Weighed;
import dev.sluice.store.ChunkGoneException;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkRun;
import dev.sluice.store.DamagedChunkException;
import dev.sluice.store.LogCleaner;
import dev.sluice.store.LogCleaner.Replacement;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreKey;
import java.time.Duration;
import java.util.ArrayList;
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
  /** When a log is compacted whole. */
  enum Due {
    IF_GROWN,
    IF_ANY_ROW_IS_SUPERSEDED,
    ALWAYS
  }

  /** A log is read whole once it has grown by one part in this many, which bounds the work. */
  private static final int GROWTH = 8;

  private static final int MAX_SMALL_CHUNKS = 32;
  private static final int BUCKETS_PER_READ = 100;

  // A log within both limits becomes one chunk, and shares its read and its write with others.
  private static final int SHORT_LOG_BYTES = 32 << 10;
  private static final int SHORT_LOG_CHUNKS = 100;

  private final LogStore log;
  private final LogCleaner cleaner;
  private final int maxRows;
  private final BiConsumer<List<Weighed>, Long> afterRewrite;
  private final Consumer<DamagedChunkException> damaged;

  /**
   * Calls {@code afterRewrite} with each log that it has compacted whole, and the horizon. It
   * passes over a {@code damaged} one.
   */
  Compactor(
      LogStore log,
      LogCleaner cleaner,
      int maxRows,
      BiConsumer<List<Weighed>, Long> afterRewrite,
      Consumer<DamagedChunkException> damaged) {
    this.damaged = damaged;
    this.log = log;
    this.cleaner = cleaner;
    this.maxRows = maxRows;
    this.afterRewrite = afterRewrite;
  }

  /**
   * Compacts these buckets, resting as long as it works, so that it never takes a whole core.
   *
   * @param horizon must have been raised in the store
   */
  void compact(Collection<StoreKey> buckets, long horizon, Due due) {
    for (List<StoreKey> some :
        buckets.stream().sorted().gather(Gatherers.windowFixed(BUCKETS_PER_READ)).toList()) {
      List<List<ChunkHeader>> logs =
          new ArrayList<>(
              log.headers(some, horizon).stream()
                  .collect(groupingBy(ChunkHeader::bucket))
                  .values());
      Predicate<List<ChunkHeader>> isShortAndDue =
          headers -> isShort(headers) && isDue(headers, due);
      List<List<ChunkHeader>> shortLogs = logs.stream().filter(isShortAndDue).toList();
      // After a failure, each is tried alone, so that one bad log keeps no other from its turn.
      if (shortLogs.size() > 1 && attempt(() -> compactTogether(shortLogs, horizon))) {
        logs.removeIf(isShortAndDue);
      }
      for (List<ChunkHeader> headers : logs) {
        if (isDue(headers, due)) {
          attempt(() ->
              afterRewrite.accept(
                  ChunkRewriter.compact(
                      new ChunkRun(log, headers), this::replace, horizon, maxRows),
                  horizon));
        } else {
          mergeSmallChunks(headers);
        }
      }
    }
  }

  /** Works, and then rests. Returns whether the work could be finished. */
  private boolean attempt(Runnable work) {
    long start = System.nanoTime();
    boolean isFinished = false;
    try {
      work.run();
      isFinished = true;
    } catch (ChunkGoneException _) {
      // Another process is compacting it, or it has been retired.
    } catch (DamagedChunkException e) {
      damaged.accept(e);
    }
    Threads.sleep(Duration.ofNanos(System.nanoTime() - start));
    return isFinished;
  }

  private void compactTogether(List<List<ChunkHeader>> logs, long horizon) {
    List<Replacement> replacements = new ArrayList<>();
    List<List<Weighed>> compacted = new ArrayList<>();
    for (ChunkRun run : ChunkRun.readTogether(log, logs)) {
      compacted.add(ChunkRewriter.compact(run, replacements::add, horizon, maxRows));
    }
    cleaner.replaceInBuckets(replacements);
    compacted.forEach(chunks -> afterRewrite.accept(chunks, horizon));
  }

  private void replace(Replacement replacement) {
    cleaner.replaceChunks(replacement.replaced(), replacement.chunk());
  }

  private static boolean isShort(List<ChunkHeader> headers) {
    return headers.size() <= SHORT_LOG_CHUNKS
        && sum(headers, ChunkHeader::bytes) <= SHORT_LOG_BYTES;
  }

  private static boolean isDue(List<ChunkHeader> headers, Due due) {
    // A shape's pages must not change, so its chunks are only ever merged.
    if (StoredShape.isLog(headers.getFirst().bucket())) {
      return false;
    }
    return switch (due) {
      case IF_GROWN -> hasGrown(headers);
      case IF_ANY_ROW_IS_SUPERSEDED -> headers.stream().anyMatch(ChunkHeader::supersedes);
      case ALWAYS -> true;
    };
  }

  private static boolean hasGrown(List<ChunkHeader> headers) {
    List<ChunkHeader> added = trailing(headers, header -> header.compactedAt() == 0);
    boolean hasGrown =
        GROWTH * sum(added, ChunkHeader::count) >= sum(headers, ChunkHeader::count)
            || GROWTH * sum(added, ChunkHeader::bytes) >= sum(headers, ChunkHeader::bytes);
    // A bucket that was written, yet has nothing new, was being compacted when its leader stopped.
    return added.isEmpty() || (hasGrown && sum(headers, ChunkHeader::count) > 1);
  }

  private void mergeSmallChunks(List<ChunkHeader> headers) {
    List<ChunkHeader> small =
        trailing(
            headers,
            header -> header.compactedAt() == 0 && header.bytes() < ChunkRewriter.MERGED_BYTES);
    if (small.size() > MAX_SMALL_CHUNKS) {
      attempt(() -> ChunkRewriter.merge(new ChunkRun(log, small), this::replace));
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

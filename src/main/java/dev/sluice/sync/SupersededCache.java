package dev.sluice.sync;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.store.ChunkGoneException;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkRun;
import dev.sluice.store.Futures;
import dev.sluice.store.LatestOperations;
import dev.sluice.store.SupersededMarks;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;

/**
 * The superseded operations of runs that a download has no memory to index by itself. Clients that
 * lack the same run wait for one search of it.
 */
final class SupersededCache {
  private static final long MAX_BYTES = 8 << 20;
  private static final int HEADER_BYTES = 80;

  /** Room for one search of the largest size, and for small ones beside it. */
  private final MemoryBudget searches =
      new MemoryBudget(2 * searchBytes(LatestOperations.MAX_ROWS));

  private final ChunkCache chunks;
  private final AsyncCache<List<ChunkHeader>, SupersededMarks> cache =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MAX_BYTES)
          .weigher((List<ChunkHeader> run, SupersededMarks marks) ->
              Math.clamp(
                  (long) HEADER_BYTES * run.size() + marks.heapBytes(), 0, Integer.MAX_VALUE))
          .buildAsync();

  SupersededCache(ChunkCache chunks) {
    this.chunks = chunks;
  }

  SupersededMarks in(List<ChunkHeader> headers) {
    List<ChunkHeader> run = List.copyOf(SupersededMarks.relevant(headers));
    // Unlike get, this searches outside the cache's locks.
    SupersededMarks marks = Futures.join(cache.getAll(List.of(run), _ -> search(run))).get(run);
    if (marks == null) {
      throw new ChunkGoneException(List.of(run.getFirst().bucket()));
    }
    return marks;
  }

  /** Empty if the run has been compacted meanwhile, as the cache would log an exception. */
  private Map<List<ChunkHeader>, SupersededMarks> search(List<ChunkHeader> run) {
    try (MemoryBudget.Share memory = searches.share()) {
      memory.await(
          searchBytes(Math.min(LatestOperations.rowsAtMost(run), LatestOperations.MAX_ROWS)));
      return Map.of(
          run, SupersededMarks.of(new ChunkRun(chunks::get, run), LatestOperations.MAX_ROWS));
    } catch (ChunkGoneException _) {
      return Map.of();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The service is closing.");
    }
  }

  /** The table, a page of the superseding chunks and a page of all. */
  private static long searchBytes(long rows) {
    return LatestOperations.heapBytes(rows) + 2L * ChunkRun.PAGE_BYTES;
  }
}

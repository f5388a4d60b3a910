package dev.sluice.sync;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkRun;
import dev.sluice.store.Futures;
import dev.sluice.store.LogStore;
import dev.sluice.store.SharedQuery;
import dev.sluice.store.SupersededOperations;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Recent chunks, still compressed. Readers of a chunk that is being fetched wait for that fetch.
 */
final class ChunkCache {
  private static final long MAX_BYTES = 48 << 20;
  private static final int ENTRY_OVERHEAD_BYTES = 250;

  /** Larger reads gain little by going together. */
  private static final int MAX_SHARED_BYTES = 32 << 10;

  private final LogStore store;
  private final SharedQuery<ChunkHeader, Map<ChunkHeader, Chunk>> shared =
      new SharedQuery<>((headers, _) -> read(headers));
  private final AsyncCache<ChunkHeader, Chunk> cache =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MAX_BYTES)
          .weigher((ChunkHeader _, Chunk chunk) -> ENTRY_OVERHEAD_BYTES + chunk.body().length)
          .buildAsync();

  private final SupersededCache superseded = new SupersededCache(this);

  ChunkCache(LogStore store) {
    this.store = store;
  }

  void add(Chunk chunk) {
    cache.put(chunk.header(), completedFuture(chunk));
  }

  /** These chunks, with at most one read of the store. One that no longer exists is left out. */
  Map<ChunkHeader, Chunk> get(Collection<ChunkHeader> headers) {
    return Futures.join(cache.getAll(headers, missing -> fetch(List.copyOf(missing))));
  }

  /** The superseded operations of these chunks of one bucket, found in memory that all share. */
  SupersededOperations supersededIn(List<ChunkHeader> headers) {
    return superseded.in(headers);
  }

  private Map<ChunkHeader, Chunk> fetch(List<ChunkHeader> headers) {
    return headers.stream().mapToLong(ChunkHeader::bytes).sum() > MAX_SHARED_BYTES
        ? read(headers)
        : SharedQuery.only(headers, shared.read(headers, 0));
  }

  private Map<ChunkHeader, Chunk> read(Collection<ChunkHeader> headers) {
    return ChunkRun.fetch(store, headers);
  }
}

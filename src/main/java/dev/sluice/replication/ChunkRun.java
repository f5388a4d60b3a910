package dev.sluice.replication;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkGoneException;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkReader;
import dev.sluice.store.LogStore;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Consecutive chunks of one bucket, read from the store a page at a time, in either direction. */
final class ChunkRun {
  private static final int PAGE_BYTES = 2 << 20;
  private static final int PAGE_CHUNKS = 1_000;

  private final LogStore log;
  private final List<ChunkHeader> headers;
  private final NavigableSet<Integer> pageStarts = new TreeSet<>();
  private Map<ChunkHeader, Chunk> page = Map.of();

  ChunkRun(LogStore log, List<ChunkHeader> headers) {
    this.log = log;
    this.headers = headers;
    long bytes = PAGE_BYTES;
    for (int i = 0; i < headers.size(); i++) {
      if (bytes >= PAGE_BYTES || i - pageStarts.last() >= PAGE_CHUNKS) {
        pageStarts.add(i);
        bytes = 0;
      }
      bytes += headers.get(i).bytes();
    }
    pageStarts.add(headers.size());
  }

  /** Runs that are small enough to be read all at once. */
  static List<ChunkRun> readTogether(LogStore log, List<List<ChunkHeader>> runs) {
    Map<ChunkHeader, Chunk> all = fetch(log, runs.stream().flatMap(List::stream).toList());
    List<ChunkRun> read = runs.stream().map(headers -> new ChunkRun(log, headers)).toList();
    read.forEach(run -> run.page = all);
    return read;
  }

  private static Map<ChunkHeader, Chunk> fetch(LogStore log, List<ChunkHeader> headers) {
    return log.chunks(headers).stream().collect(toMap(Chunk::header, chunk -> chunk));
  }

  List<ChunkHeader> headers() {
    return headers;
  }

  /**
   * Opens the chunk at this index.
   *
   * @throws ChunkGoneException if it has been replaced or deleted
   */
  ChunkReader read(int index) {
    ChunkHeader header = headers.get(index);
    if (!page.containsKey(header)) {
      List<ChunkHeader> wanted =
          headers.subList(
              requireNonNull(pageStarts.floor(index)), requireNonNull(pageStarts.higher(index)));
      page = fetch(log, wanted);
    }
    Chunk chunk = page.get(header);
    if (chunk == null) {
      throw new ChunkGoneException(List.of(header.bucket()));
    }
    return new ChunkReader(chunk);
  }
}

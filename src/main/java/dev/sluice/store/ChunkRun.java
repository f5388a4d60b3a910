package dev.sluice.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Function;

/** Chunks of one bucket, in order, read a page at a time. */
public final class ChunkRun {
  /** Once decompressed. */
  public static final int PAGE_BYTES = 2 << 20;

  private static final int PAGE_CHUNKS = 1_000;

  private final Function<List<ChunkHeader>, Map<ChunkHeader, Chunk>> fetch;
  private final List<ChunkHeader> headers;
  private final NavigableSet<Integer> pageStarts = new TreeSet<>();
  private Map<ChunkHeader, Chunk> page = Map.of();

  public ChunkRun(LogStore log, List<ChunkHeader> headers) {
    this(wanted -> fetch(log, wanted), headers);
  }

  /** Gets its pages from {@code fetch}, which leaves out a chunk that no longer exists. */
  public ChunkRun(
      Function<List<ChunkHeader>, Map<ChunkHeader, Chunk>> fetch, List<ChunkHeader> headers) {
    this.fetch = fetch;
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
  public static List<ChunkRun> readTogether(LogStore log, List<List<ChunkHeader>> runs) {
    Map<ChunkHeader, Chunk> all = fetch(log, runs.stream().flatMap(List::stream).toList());
    return runs.stream().map(headers -> new ChunkRun(_ -> all, headers)).toList();
  }

  /** These chunks by their headers, as far as they still exist. */
  public static Map<ChunkHeader, Chunk> fetch(LogStore log, Collection<ChunkHeader> headers) {
    return log.chunks(headers).stream().collect(toMap(Chunk::header, chunk -> chunk));
  }

  public List<ChunkHeader> headers() {
    return headers;
  }

  /** Those of its chunks that may supersede a PUT. */
  ChunkRun superseding() {
    return new ChunkRun(fetch, headers.stream().filter(ChunkHeader::supersedes).toList());
  }

  /**
   * Opens the chunk at this index.
   *
   * @throws ChunkGoneException if it has been replaced or deleted
   */
  public ChunkReader read(int index) {
    ChunkHeader header = headers.get(index);
    if (!page.containsKey(header)) {
      page =
          fetch.apply(
              headers.subList(
                  requireNonNull(pageStarts.floor(index)),
                  requireNonNull(pageStarts.higher(index))));
    }
    Chunk chunk = page.get(header);
    if (chunk == null) {
      throw new ChunkGoneException(List.of(header.bucket()));
    }
    return new ChunkReader(chunk);
  }
}

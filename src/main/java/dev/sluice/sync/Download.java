package dev.sluice.sync;

import static java.util.Objects.requireNonNull;

import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkGoneException;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Sends what a client lacks of some buckets, a page at a time. A page is one read of the store,
 * which has ended before anything is written, so a slow client holds a page and no database
 * connection.
 */
final class Download {
  private static final int PAGE_BYTES = 1 << 20;
  private static final int PAGE_CHUNKS = 1_000;

  /** A run of one bucket's chunks. */
  private record Part(ClientBucket bucket, List<ChunkHeader> headers) {}

  private final ChunkCache chunks;
  private final Lines lines;

  private final Iterator<Part> waiting;
  private Part current;

  /** Needs at least one bucket. */
  Download(List<ClientBucket> buckets, ChunkCache chunks, Lines lines) {
    this.chunks = chunks;
    this.lines = lines;

    List<Part> parts = new ArrayList<>(buckets.size());
    buckets.forEach(bucket -> parts.add(new Part(bucket, bucket.missing())));
    waiting = parts.iterator();
    current = waiting.next();
  }

  boolean hasMore() {
    while (current.headers().isEmpty() && waiting.hasNext()) {
      current = waiting.next();
    }
    return !current.headers().isEmpty();
  }

  /**
   * Sends whole lines only.
   *
   * @throws ChunkGoneException if a chunk has been replaced or deleted since the round began
   */
  void sendPage() throws IOException {
    List<ChunkHeader> headers = new ArrayList<>();
    List<Part> page = nextPage(headers);
    Map<ChunkHeader, Chunk> found = chunks.get(headers);
    if (found.size() < headers.size()) {
      throw new ChunkGoneException(
          headers.stream()
              .filter(header -> !found.containsKey(header))
              .map(ChunkHeader::bucket)
              .distinct()
              .toList());
    }
    for (Part part : page) {
      send(part, found);
    }
  }

  private List<Part> nextPage(List<ChunkHeader> headers) {
    List<Part> page = new ArrayList<>();
    long bytes = 0;
    while (bytes < PAGE_BYTES && headers.size() < PAGE_CHUNKS && hasMore()) {
      List<ChunkHeader> rest = current.headers();
      int taken = 0;
      while (bytes < PAGE_BYTES && headers.size() < PAGE_CHUNKS && taken < rest.size()) {
        bytes += rest.get(taken).bytes();
        headers.add(rest.get(taken++));
      }
      page.add(new Part(current.bucket(), rest.subList(0, taken)));
      current = new Part(current.bucket(), rest.subList(taken, rest.size()));
    }
    return page;
  }

  private void send(Part part, Map<ChunkHeader, Chunk> found) throws IOException {
    ClientBucket bucket = part.bucket();
    boolean inLine = false;
    for (ChunkHeader header : part.headers()) {
      var reader = new ChunkReader(requireNonNull(found.get(header)));
      while (reader.next()) {
        // A client may resume inside a chunk.
        if (reader.op() <= bucket.position()) {
          continue;
        }
        if (!inLine) {
          lines.startData(bucket);
        }
        lines.operation(reader);
        bucket.sentUpTo(reader.op());
        inLine = !lines.isFull();
        if (!inLine) {
          lines.endData(bucket);
        }
      }
    }
    if (inLine) {
      lines.endData(bucket);
    }
  }
}

package dev.sluice.sync;

import static java.util.Objects.requireNonNull;

import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkGoneException;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkReader;
import dev.sluice.store.OpKind;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends what a client lacks of some buckets, a page at a time. A page is one read of the store,
 * which has ended before anything is written, so a slow client holds no database connection.
 *
 * <p>Only with {@linkplain Lines#isRoomy room} is a page held while the client is waited for.
 * Otherwise it is let go once the small buffer is full, and the rest is read again. That costs
 * time, but clients that have stalled then hold little and keep nobody waiting.
 */
final class Download {
  private static final int ROOMY_PAGE_BYTES = 1 << 20;
  private static final int SMALL_PAGE_BYTES = 32 << 10;
  private static final int PAGE_CHUNKS = 1_000;

  /** A run of one bucket's chunks. */
  private record Part(ClientBucket bucket, List<ChunkHeader> headers) {}

  private record Paused(ChunkHeader header, ChunkReader reader) {}

  private record Masked(ClientBucket bucket, HistoryMask mask) {}

  private final List<ClientBucket> buckets;
  private final ChunkCache chunks;
  private final Lines lines;
  private int firstUnsent;

  /** The bucket that is being sent. */
  private @Nullable Masked current;

  /** Saves decompressing a chunk again for a client that reads on before the next collection. */
  private @Nullable WeakReference<Paused> paused;

  /** The size of the row at which the last page stopped for want of memory, or 0. */
  private int waitingRowBytes;

  Download(List<ClientBucket> buckets, ChunkCache chunks, Lines lines) {
    this.buckets = buckets;
    this.chunks = chunks;
    this.lines = lines;
  }

  boolean hasMore() {
    while (firstUnsent < buckets.size() && !buckets.get(firstUnsent).hasMore()) {
      firstUnsent++;
    }
    return firstUnsent < buckets.size();
  }

  /**
   * Sends whole lines only.
   *
   * @throws ChunkGoneException if a chunk has been replaced or deleted since the round began
   */
  @SuppressWarnings("ThreadPriorityCheck") // That warning is about platform threads.
  void sendPage() throws IOException, InterruptedException {
    writePage();
    if (waitingRowBytes > 0) {
      lines.awaitRoom(waitingRowBytes);
      waitingRowBytes = 0;
    }
    lines.flushIfFull();
    if (hasMore()) {
      // Nothing preempts a virtual thread, and a write blocks only once the client lags.
      Thread.yield();
    }
  }

  private void writePage() throws IOException {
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
      if (!write(part, found)) {
        return;
      }
    }
  }

  private List<Part> nextPage(List<ChunkHeader> headers) throws IOException {
    List<Part> page = new ArrayList<>();
    long bytes = 0;
    for (int i = firstUnsent; i < buckets.size() && hasSpace(bytes, headers.size()); i++) {
      List<ChunkHeader> missing = buckets.get(i).missing();
      int taken = 0;
      while (taken < missing.size() && hasSpace(bytes, headers.size())) {
        bytes += missing.get(taken).bytes();
        headers.add(missing.get(taken++));
        lines.expect(bytes);
      }
      if (taken > 0) {
        page.add(new Part(buckets.get(i), missing.subList(0, taken)));
      }
    }
    return page;
  }

  private boolean hasSpace(long bytes, int count) {
    return count < PAGE_CHUNKS && bytes < (lines.isRoomy() ? ROOMY_PAGE_BYTES : SMALL_PAGE_BYTES);
  }

  /** Returns whether the page goes on. */
  private boolean write(Part part, Map<ChunkHeader, Chunk> found) throws IOException {
    ClientBucket bucket = part.bucket();
    HistoryMask mask = maskOf(bucket);
    boolean inLine = false;
    for (ChunkHeader header : part.headers()) {
      ChunkReader reader = resume(requireNonNull(found.get(header)));
      while (reader.next()) {
        // A client may resume inside a chunk.
        if (reader.op() <= bucket.position()) {
          continue;
        }
        OpKind kind = mask.kindToSend(reader);
        if (kind == OpKind.PUT && !lines.admits(reader.dataLength())) {
          waitingRowBytes = reader.dataLength();
          if (inLine) {
            lines.endData(bucket);
          }
          return false;
        }
        if (!inLine) {
          lines.startData(bucket);
        }
        lines.operation(reader, kind);
        bucket.sentUpTo(reader.op());
        inLine = !lines.isFull();
        if (!inLine) {
          lines.endData(bucket);
          if (!lines.isRoomy()) {
            paused = new WeakReference<>(new Paused(header, reader));
            return false;
          }
          lines.flush();
        }
      }
    }
    if (inLine) {
      lines.endData(bucket);
    }
    return true;
  }

  private HistoryMask maskOf(ClientBucket bucket) {
    if (current == null || current.bucket() != bucket) {
      // The last bucket's table goes first, as both count against the same memory.
      current = null;
      current = new Masked(bucket, HistoryMask.of(bucket, chunks, lines));
    }
    return current.mask();
  }

  private ChunkReader resume(Chunk chunk) {
    Paused last = paused == null ? null : paused.get();
    paused = null;
    return last != null && last.header().equals(chunk.header())
        ? last.reader()
        : new ChunkReader(chunk);
  }
}

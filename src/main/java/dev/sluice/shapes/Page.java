package dev.sluice.shapes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.replication.ShapeMessages;
import dev.sluice.replication.StoredShape;
import dev.sluice.sql.JsonWriter;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.ChunkReader;
import dev.sluice.sync.LogReader;
import dev.sluice.sync.MemoryBudget;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Predicate;

/**
 * The messages of a shape's log that follow an offset, framed as a JSON array or as events.
 *
 * <p>A page of the snapshot ends where the leader ended it. Any other ends at the checkpoint, or
 * once it has {@link StoredShape#PAGE_BYTES}. So a closed page is the same in every process.
 *
 * <p>Changes that were streamed during the snapshot lie among its rows. They are sent as part of
 * it, with no position and no {@code last}: clients regroup messages by {@code lsn}, and take
 * whatever follows a completed one without a higher one for a replay.
 */
final class Page implements AutoCloseable {
  /** A response up to this size needs no part of the shared memory. */
  private static final int FREE_BYTES = 32 << 10;

  private static final int MAX_CHUNKS_PER_READ = 1000;
  private static final byte[] LAST = ",\"last\":true".getBytes(UTF_8);
  private static final byte[] EVENT = "data: ".getBytes(UTF_8);

  private final LogReader log;
  private final Bookmarks bookmarks;
  private final boolean asEvents;
  private final long snapshotEnd;
  private final MemoryBudget.Share memory;
  private JsonWriter body = new JsonWriter(256);
  private Offset end;
  private long lastOp;
  private boolean hasData;
  private boolean isUpToDate;

  /** The transaction of the last message, which is still open for a header; 0 if it has none. */
  private long openPosition;

  private Page(
      LogReader log, Bookmarks bookmarks, StoredShape shape, Offset from, boolean asEvents) {
    snapshotEnd = shape.snapshotEnd();
    this.bookmarks = bookmarks;
    this.log = log;
    this.asEvents = asEvents;
    memory = log.memory();
    end = from;
  }

  /** The checkpoint must cover the shape's snapshot and the offset. */
  static Page read(
      LogReader log,
      Bookmarks bookmarks,
      StoredShape shape,
      Offset from,
      Checkpoint checkpoint,
      boolean asEvents)
      throws InterruptedException {
    var page = new Page(log, bookmarks, shape, from, asEvents);
    try {
      page.fill(shape, from, checkpoint);
      return page;
    } catch (RuntimeException | InterruptedException e) {
      page.close();
      throw e;
    }
  }

  /** Whether everything up to the offset has been stored by this checkpoint. */
  static boolean covers(Checkpoint checkpoint, StoredShape shape, Offset offset) {
    return checkpoint.op() >= shape.snapshotEnd()
        && switch (offset) {
          case Offset.Named _ -> true;
          case Offset.SnapshotPage page ->
              page.number() < shape.pageEnds().size() || page.equals(Offset.SnapshotPage.LAST);
          case Offset.Change(long position, _) -> position < checkpoint.position();
        };
  }

  private void fill(StoredShape shape, Offset from, Checkpoint checkpoint)
      throws InterruptedException {
    List<Long> pageEnds = shape.pageEnds();
    switch (from) {
      case Offset.Named named when named == Offset.Named.NOW -> {
        isUpToDate = true;
        end = bookmarks.end(shape, checkpoint);
      }
      case Offset.Named _ -> addSnapshotPage(shape, 0, checkpoint);
      case Offset.SnapshotPage(long number) when number < pageEnds.size() - 1 ->
          addSnapshotPage(shape, (int) number + 1, checkpoint);
      case Offset.SnapshotPage _ -> addChangesAfter(shape, shape.snapshotEnd(), checkpoint);
      case Offset.Change change ->
          addChangesAfter(shape, bookmarks.opAt(shape, change, checkpoint), checkpoint);
    }
    if (isUpToDate) {
      // The next transaction's commit may begin exactly where the checkpoint's last one ends.
      open();
      body.raw(
          ("{\"headers\":{\"control\":\"up-to-date\",\"global_last_seen_lsn\":\""
                  + (checkpoint.position() - 1)
                  + '"')
              .getBytes(UTF_8));
      closeMessage(false);
    }
    if (!asEvents) {
      (body.size() == 0 ? body.raw('[') : body).raw(']');
    }
  }

  /** Never up to date, so that it may be cached for long. */
  private void addSnapshotPage(StoredShape shape, int number, Checkpoint checkpoint)
      throws InterruptedException {
    long afterOp = number == 0 ? 0 : shape.pageEnds().get(number - 1);
    long endOp = shape.pageEnds().get(number);
    add(
        log.headers(shape.logKey(), afterOp, checkpoint).stream()
            .takeWhile(header -> header.firstOp() <= endOp)
            .toList(),
        operation -> operation.op() <= afterOp,
        operation -> operation.op() > endOp);
    end = new Offset.SnapshotPage(number);
  }

  private void addChangesAfter(StoredShape shape, long op, Checkpoint checkpoint)
      throws InterruptedException {
    isUpToDate =
        add(
            log.headers(shape.logKey(), op, checkpoint),
            operation -> operation.op() <= op,
            this::isFullBefore);
    if (hasData && end instanceof Offset.Change last) {
      bookmarks.note(shape, last, lastOp);
    }
  }

  /** A page that ended at a transaction's operation 0 would make the client skip the others. */
  private boolean isFullBefore(ChunkReader next) {
    return body.size() >= StoredShape.PAGE_BYTES
        && !end.equals(new Offset.Change(next.subkey(), 0));
  }

  /** Returns whether the log ended before the page did. */
  private boolean add(
      List<ChunkHeader> headers, Predicate<ChunkReader> isBefore, Predicate<ChunkReader> isBeyond)
      throws InterruptedException {
    for (int next = 0; next < headers.size(); ) {
      int first = next;
      long bytes = 0;
      do {
        bytes += headers.get(next++).bytes();
      } while (next < headers.size()
          && next - first < MAX_CHUNKS_PER_READ
          && body.size() + bytes <= StoredShape.PAGE_BYTES);
      reserve(bytes);
      for (Chunk chunk : log.chunks(headers.subList(first, next))) {
        for (var operation = new ChunkReader(chunk); operation.next(); ) {
          if (isBefore.test(operation)) {
            continue;
          }
          if (hasData) {
            closeMessage(openPosition != 0 && openPosition != operation.subkey());
            if (isBeyond.test(operation)) {
              return false;
            }
          }
          append(operation);
        }
      }
    }
    if (hasData) {
      closeMessage(openPosition != 0);
    }
    return true;
  }

  private void append(ChunkReader message) {
    open();
    int start = message.dataOffset();
    boolean isInSnapshot = message.op() <= snapshotEnd;
    if (isInSnapshot && message.subkey() != 0) {
      ShapeMessages.copyWithoutPosition(
          message.buffer(), start, start + message.dataLength(), body);
    } else {
      body.raw(message.buffer(), start, message.dataLength());
    }
    hasData = true;
    lastOp = message.op();
    if (!isInSnapshot) {
      openPosition = message.subkey();
      end = Bookmarks.offsetOf(message);
    }
  }

  private void reserve(long more) throws InterruptedException {
    long bytes = body.size() + more;
    if (bytes > FREE_BYTES && !memory.tryGrowTo(bytes)) {
      memory.await(bytes);
    }
    if (body.size() == 0) {
      body = new JsonWriter((int) bytes + 256);
    }
  }

  private void open() {
    if (asEvents) {
      body.raw(EVENT);
    } else {
      body.raw(body.size() == 0 ? '[' : ',');
    }
  }

  private void closeMessage(boolean endsTransaction) {
    (endsTransaction ? body.raw(LAST) : body).raw('}').raw('}');
    if (asEvents) {
      body.raw('\n').raw('\n');
    }
  }

  /** Where the next request starts. */
  Offset end() {
    return end;
  }

  /** Whether it holds more than an up-to-date. */
  boolean hasData() {
    return hasData;
  }

  boolean isUpToDate() {
    return isUpToDate;
  }

  int size() {
    return body.size();
  }

  void writeTo(OutputStream out) throws IOException {
    out.write(body.buffer(), 0, body.size());
  }

  @Override
  public void close() {
    memory.close();
  }
}

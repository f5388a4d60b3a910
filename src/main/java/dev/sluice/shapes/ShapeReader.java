package dev.sluice.shapes;

import dev.sluice.replication.ShapeException;
import dev.sluice.replication.StoredShape;
import dev.sluice.store.BehindHorizonException;
import dev.sluice.store.ChunkGoneException;
import dev.sluice.sync.LogReader;
import dev.sluice.sync.WatchIndex.Watch;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One request's view of a shape's log, which can wait for more. */
final class ShapeReader implements AutoCloseable {
  /** A checkpoint that touches no key wakes nobody, so waiting for one takes polling. */
  private static final Duration POLL = Duration.ofMillis(50);

  private static final int MAX_ATTEMPTS = 5;

  final StoredShape shape;

  private final String name;
  private final LogReader log;
  private final Bookmarks bookmarks;
  private final Directory directory;
  private final boolean asEvents;
  private final Watch watch;

  ShapeReader(
      StoredShape shape,
      LogReader log,
      Bookmarks bookmarks,
      Directory directory,
      boolean asEvents) {
    this.bookmarks = bookmarks;
    this.shape = shape;
    this.log = log;
    this.directory = directory;
    this.asEvents = asEvents;
    name = StoredShape.nameIn(shape.handle());
    // Before the first read, or a wake-up could be lost.
    watch = log.watch(Set.of(shape.logKey(), StoredShape.statusKey(name)));
  }

  /** Waits until this process has come as far as the offset, which another may have given out. */
  void reach(Offset offset, Deadline deadline) throws InterruptedException {
    while (!Page.covers(log.checkpoint(), shape, offset)) {
      if (deadline.hasPassed()) {
        log.catchUp();
        if (log.checkpoint().op() < shape.snapshotEnd()) {
          throw new ShapeException(null, "Replication is catching up.");
        } else if (!Page.covers(log.checkpoint(), shape, offset)) {
          throw new ShapeException("offset", "It lies past the end of the shape's log.");
        }
      }
      deadline.await(watch, POLL);
    }
  }

  /** The page after the offset. One with no data is returned only once the deadline has passed. */
  Page read(Offset from, Deadline deadline) throws InterruptedException {
    while (true) {
      Page page = readNow(from);
      if (page.hasData() || deadline.hasPassed()) {
        return page;
      }
      page.close();
      deadline.await(watch, Duration.ofDays(1));
    }
  }

  /** Where the log ends now. */
  Offset end() throws InterruptedException {
    try (Page page = readNow(Offset.Named.NOW)) {
      return page.end();
    }
  }

  private Page readNow(Offset from) throws InterruptedException {
    for (int attempt = 1; ; attempt++) {
      Page page = null;
      try {
        page = Page.read(log, bookmarks, shape, from, log.checkpoint(), asEvents);
      } catch (ChunkGoneException | BehindHorizonException e) {
        if (attempt == MAX_ATTEMPTS) {
          throw e;
        }
        log.catchUp();
      }
      // Only now: a log that was dropped during the read may have lost chunks.
      if (!isCurrent(directory.find(name)) && !isCurrent(directory.findAfresh(name))) {
        if (page != null) {
          page.close();
        }
        throw new ShapeGone();
      }
      if (page != null) {
        return page;
      }
    }
  }

  private boolean isCurrent(@Nullable StoredShape found) {
    return found != null && found.handle().equals(shape.handle());
  }

  @Override
  public void close() {
    watch.close();
  }
}

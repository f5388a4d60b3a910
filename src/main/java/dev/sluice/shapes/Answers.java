package dev.sluice.shapes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.replication.ShapeException;
import dev.sluice.replication.ShapeSchema;
import dev.sluice.replication.StoredShape;
import dev.sluice.source.Source;
import dev.sluice.sync.LogReader;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Sends what a request asks of a shape that exists: a page, a stream of events or a subset. */
final class Answers {
  private static final Duration EVENTS_LIFETIME = Duration.ofSeconds(60);
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(21);
  private static final byte[] KEEP_ALIVE_EVENT = ": keep-alive\n\n".getBytes(UTF_8);
  private static final Duration SUBSET_WAIT = Duration.ofSeconds(20);

  private final Source source;
  private final LogReader log;
  private final Directory directory;

  /** Replication reads tables through the same connections, so subsets get only half of them. */
  private final Semaphore subsetTurns;

  /** Queries see every commit up to this position. */
  private final AtomicLong visibleUpTo = new AtomicLong();

  Answers(Source source, LogReader log, Directory directory) {
    this.source = source;
    this.log = log;
    this.directory = directory;
    subsetTurns = new Semaphore(Math.ceilDiv(source.maxConcurrentReads(), 2), true);
  }

  void sendPage(ShapeReader reader, Offset from, Reply reply)
      throws IOException, InterruptedException {
    try (Page page = reader.read(from, Deadline.after(Duration.ZERO))) {
      reply
          .header("schema", schemaHeader(reader.shape))
          .cache(from == Offset.Named.START ? Reply.CACHE_SNAPSHOT : Reply.CACHE_CATCH_UP)
          .page(reader.shape.handle(), from, page, from != Offset.Named.NOW);
    }
  }

  void sendLivePage(
      ShapeReader reader, Offset from, @Nullable String cursor, Duration longPoll, Reply reply)
      throws IOException, InterruptedException {
    try (Page page = reader.read(from, Deadline.after(longPoll))) {
      reply
          .cursor(cursor, longPoll)
          .cache(Reply.CACHE_LIVE)
          .page(reader.shape.handle(), from, page, page.hasData());
    }
  }

  void sendEvents(ShapeReader reader, Offset from, Reply reply)
      throws IOException, InterruptedException {
    // The client adopts this offset at once, before it has the messages that follow.
    reply
        .unrepeatable(reader.shape.handle(), from, from)
        .cache("public, max-age=" + (EVENTS_LIFETIME.toSeconds() - 1));
    Deadline end = Deadline.after(EVENTS_LIFETIME);
    Offset at = from;
    for (Deadline next = Deadline.after(Duration.ZERO);
        ;
        next = Deadline.after(KEEP_ALIVE).orSooner(end)) {
      try (Page page = reader.read(at, next)) {
        OutputStream out = reply.body("text/event-stream");
        if (page.hasData()) {
          page.writeTo(out);
        } else {
          out.write(KEEP_ALIVE_EVENT);
        }
        out.flush();
        at = page.end();
        // The client drops the messages that no up-to-date has followed.
        if (end.hasPassed() && page.isUpToDate()) {
          return;
        }
      }
    }
  }

  void sendSubset(ShapeReader reader, Offset from, ShapeQuery query, Subset subset, Reply reply)
      throws IOException, InterruptedException {
    StoredShape shape = reader.shape;
    // The client moves its stream to this offset, so it must not lie past any change that it lacks.
    Offset offset = from instanceof Offset.Named ? reader.end() : from;
    try (var answer = new SubsetQuery(log.memory())) {
      if (!subsetTurns.tryAcquire(SUBSET_WAIT.toSeconds(), TimeUnit.SECONDS)) {
        throw new ShapeException(null, "Too many subsets are being read.");
      }
      try {
        awaitVisible(offset);
        answer.run(
            source, directory.schemaOf(shape), shape.definition(), query.queryable(), subset);
      } finally {
        subsetTurns.release();
      }
      reply
          .unrepeatable(shape.handle(), from, offset)
          .header("schema", schemaHeader(shape))
          .header("snapshot", true)
          .cache(Reply.NO_CACHE);
      answer.writeTo(reply.body("application/json"));
    }
  }

  /**
   * A commit that waits for a synchronous standby is streamed before queries see it. The client
   * would get the row as it was, and be past the change for good. A mark outlasts that wait.
   */
  private void awaitVisible(Offset offset) {
    long streamed =
        offset instanceof Offset.Change change ? change.position() : log.checkpoint().position();
    if (streamed > visibleUpTo.get()) {
      source.mark();
      visibleUpTo.accumulateAndGet(streamed, Math::max);
    }
  }

  private String schemaHeader(StoredShape shape) {
    ShapeSchema schema = directory.schemaOf(shape);
    return SchemaHeader.of(schema, schema.columnsOf(shape.definition()));
  }
}

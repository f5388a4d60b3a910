package dev.sluice.shapes;

import static java.util.Objects.requireNonNull;

import dev.sluice.replication.ShapeException;
import dev.sluice.replication.StoredShape;
import dev.sluice.source.Source;
import dev.sluice.store.LogStore;
import dev.sluice.sync.LogReader;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers requests for shapes. It keeps no state of its own, so any process can serve any shape.
 */
public final class ShapeService implements AutoCloseable {
  /** How long a request waits for the leader before the client is told to ask again. */
  private static final Duration LEADER_WAIT = Duration.ofSeconds(20);

  private static final Duration REPLACEMENT_WAIT = Duration.ofSeconds(2);

  /** What is remembered of the store, which holds only as long as its reader does. */
  private record View(LogReader log, Directory directory, Bookmarks bookmarks, Answers answers) {}

  private final Source source;
  private final LogStore store;
  private final Supplier<LogReader> readers;
  private final ShapeSettings settings;
  private final Definitions definitions;
  private @Nullable View view;

  /** {@code readers} throws while nothing may be served. */
  public ShapeService(
      Source source, LogStore store, Supplier<LogReader> readers, ShapeSettings settings) {
    this.source = source;
    this.store = store;
    this.readers = readers;
    this.settings = settings;
    definitions = new Definitions(source);
  }

  private synchronized View view() {
    LogReader log = readers.get();
    if (view == null || view.log() != log) {
      close();
      var directory = new Directory(store, log);
      view = new View(log, directory, new Bookmarks(log), new Answers(source, log, directory));
    }
    return view;
  }

  ShapeSettings settings() {
    return settings;
  }

  void read(Parameters given, @Nullable Subset subset, Reply reply)
      throws IOException, InterruptedException {
    Offset from = Offset.parse(given.required("offset"));
    boolean isLive = given.isOn("live");
    boolean asEvents = given.isOn("live_sse") || given.isOn("experimental_live_sse");
    if (isLive && from instanceof Offset.Named) {
      throw new ShapeException("live", "It cannot be used with offset " + from + ".");
    }
    if (asEvents && !isLive) {
      throw new ShapeException("live_sse", "It needs live=true.");
    }
    String handle = from instanceof Offset.Named ? null : given.required("handle");
    ShapeQuery query = ShapeQuery.of(given);
    View now = view();
    Directory directory = now.directory();
    Answers answers = now.answers();
    Definitions.Named wanted = definitions.resolve(query);
    directory.markUsed(wanted.name());
    while (true) {
      try {
        StoredShape shape =
            handle == null
                ? current(directory, wanted, given.get("expired_handle") != null)
                : named(directory, wanted, handle);
        try (var reader =
            new ShapeReader(
                shape, now.log(), now.bookmarks(), directory, asEvents && subset == null)) {
          reader.reach(from, Deadline.after(settings.longPoll().dividedBy(2)));
          if (subset != null) {
            answers.sendSubset(reader, from, query, subset, reply);
          } else if (!isLive) {
            answers.sendPage(reader, from, reply);
          } else if (asEvents) {
            answers.sendEvents(
                reader, from, reply.cursor(given.get("cursor"), settings.longPoll()));
          } else {
            answers.sendLivePage(reader, from, given.get("cursor"), settings.longPoll(), reply);
          }
          return;
        }
      } catch (ShapeGone _) {
        // A client without a handle can simply be given the next shape.
        if (handle != null) {
          reply.mustRefetch(replacement(directory, wanted, handle));
          return;
        }
        directory.findAfresh(wanted.name());
      }
    }
  }

  private static StoredShape current(
      Directory directory, Definitions.Named wanted, boolean hadAnother)
      throws InterruptedException {
    // If this process lags, it may remember a shape that is older still than the client's last.
    StoredShape shape = hadAnother ? null : directory.remembered(wanted.name());
    if (shape == null) {
      shape = directory.findOrCreate(wanted, Deadline.after(LEADER_WAIT));
    }
    if (shape == null) {
      throw new ShapeException(
          null, "The shape is still being read, or replication is not running.");
    }
    return shape;
  }

  private static StoredShape named(Directory directory, Definitions.Named wanted, String handle) {
    StoredShape shape = directory.find(wanted.name());
    // A client never takes a handle back once it has had a 409 for it, so only the store decides.
    if (shape != null && !shape.handle().equals(handle)) {
      shape = directory.findAfresh(wanted.name());
    }
    if (shape == null || !shape.handle().equals(handle)) {
      throw new ShapeGone();
    }
    return shape;
  }

  private static @Nullable String replacement(
      Directory directory, Definitions.Named wanted, String dropped) throws InterruptedException {
    try {
      StoredShape shape = directory.findOrCreate(wanted, Deadline.after(REPLACEMENT_WAIT));
      return shape == null || shape.handle().equals(dropped) ? null : shape.handle();
    } catch (ShapeException _) {
      // The client hears of it when it starts again.
      return null;
    }
  }

  void delete(Parameters given, Reply reply) throws IOException, InterruptedException {
    Directory directory = view().directory();
    String handle = given.optional("handle");
    boolean isDefined = handle == null || given.optional("table") != null;
    String name =
        isDefined
            ? definitions.resolve(ShapeQuery.of(given)).name()
            : StoredShape.nameIn(requireNonNull(handle));
    StoredShape shape = name.matches("\\p{XDigit}+") ? directory.findAfresh(name) : null;
    if (shape != null && isDefined && handle != null && !shape.handle().equals(handle)) {
      throw new ShapeException(
          "handle", "It is not the handle of the shape that the other parameters define.");
    }
    if (shape == null || (handle != null && !shape.handle().equals(handle))) {
      reply.error(HttpServletResponse.SC_NOT_FOUND, "There is no such shape.");
    } else if (directory.drop(shape, Deadline.after(LEADER_WAIT))) {
      reply.empty(HttpServletResponse.SC_ACCEPTED);
    } else {
      throw new ShapeException(null, "Replication is not running.");
    }
  }

  @Override
  public synchronized void close() {
    if (view != null) {
      view.directory().close();
    }
  }
}

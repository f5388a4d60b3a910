package dev.sluice.replication;

import dev.sluice.plan.TableName;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.source.TableRewrittenException;
import dev.sluice.source.TableScan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the shapes that have been asked for. Those of one table that are waiting share one read, so
 * a crowd of new clients costs few scans.
 */
final class ShapeMaker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ShapeMaker.class);
  private static final int LANES = 4;
  private static final int MAX_GROUP = 100;

  /** A fill that the stream is feeding, and what its read needs. */
  private record Started(ShapeFill fill, long[] streamed, @Nullable TableScan scan) {}

  private final ShapeFill.Context context;
  private final Source source;
  private final Inbox inbox;
  private final RecentTransactions recent;
  private final ExecutorService lanes;
  private final SequencedMap<TableName, SequencedSet<ShapeDefinition>> waiting =
      new LinkedHashMap<>();

  ShapeMaker(ShapeFill.Context context, Inbox inbox, RecentTransactions recent) {
    this.context = context;
    this.source = context.source();
    this.inbox = inbox;
    this.recent = recent;
    lanes =
        Executors.newFixedThreadPool(
            Math.clamp(source.maxConcurrentReads() - 1, 1, LANES), Threads.named("shape-read"));
  }

  synchronized void make(List<ShapeDefinition> definitions) {
    for (ShapeDefinition definition : definitions) {
      if (waiting.computeIfAbsent(definition.table(), _ -> new LinkedHashSet<>()).add(definition)) {
        lanes.execute(() -> fillOrStop(nextGroup()));
      }
    }
  }

  /** Tables take turns. */
  private synchronized List<ShapeDefinition> nextGroup() {
    var first = waiting.pollFirstEntry();
    List<ShapeDefinition> group = new ArrayList<>();
    while (first != null && !first.getValue().isEmpty() && group.size() < MAX_GROUP) {
      group.add(first.getValue().removeFirst());
    }
    if (first != null && !first.getValue().isEmpty()) {
      waiting.put(first.getKey(), first.getValue());
    }
    return group;
  }

  private void fillOrStop(List<ShapeDefinition> group) {
    try {
      fill(group);
    } catch (CancellationException _) {
      // Its shapes have been dropped, or replication has stopped.
    } catch (RuntimeException | Error e) {
      inbox.stop(new IllegalStateException(e));
    }
  }

  private void fill(List<ShapeDefinition> group) {
    if (group.isEmpty()) {
      return;
    }
    List<Shape> made = new CopyOnWriteArrayList<>();

    try {
      ShapeSchema schema = ShapeSchema.read(source, group.getFirst().table());
      if (hasUnstreamedWriters(schema)) {
        // Those who want the shapes keep asking.
        LOG.info(
            "Shapes of table {} wait for a transaction that wrote to it before it was published.",
            schema.table().name());
        return;
      }
      if (schema.key().isEmpty()) {
        // This waits for any lock on the table, which the writer should not have to do.
        source.split(schema.table(), 1);
      }
      // Earlier changes may have other columns. The mark also outlasts any commit that an earlier
      // process streamed before a synchronous standby let it be seen.

      var started = new CompletableFuture<Optional<Started>>();
      try {
        Threads.await(inbox.submit(source.mark(), () -> start(schema, group, made, started)));
      } catch (CancellationException e) {
        // The writer may yet open a scan that nobody is left to read.
        var _ = started.thenAccept(unread -> unread.map(Started::scan).ifPresent(TableScan::close));
        throw e;
      }
      Threads.await(started).ifPresent(this::read);
    } catch (ShapeException e) {
      refuse(group, made, e);
    } catch (TableRewrittenException _) {
      retry(made, List.of(group));
    } catch (SourceException e) {
      if (!e.isAboutTheStatement()) {
        fail(group, made, e);
      } else if (group.size() == 1) {
        refuse(group, made, new ShapeException("where", String.valueOf(e.getMessage())));
      } else {
        // One clause fails on some row, and must not take the others with it.
        retry(
            made,
            List.of(
                group.subList(0, group.size() / 2), group.subList(group.size() / 2, group.size())));
      }
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      // A client that asks again and again must not stop replication each time.
      fail(group, made, e);
    }
  }

  /** A table that already has shapes has been through this check. */
  private boolean hasUnstreamedWriters(ShapeSchema schema) {
    return context.registry().tables.versionsOf(schema.table()).stream()
            .noneMatch(known -> known.schema.differenceTo(schema) == ShapeSchema.Difference.NONE)
        && source.hasUnstreamedWriters(schema.table());
  }

  private void fail(List<ShapeDefinition> group, List<Shape> made, RuntimeException cause) {
    LOG.warn("Could not read table {} for a shape: {}", group.getFirst().table(), cause.toString());
    refuse(
        group,
        made,
        new ShapeException(null, "The snapshot failed. The service's log has the cause."));
  }

  /** For the writer. */
  private void start(
      ShapeSchema schema,
      List<ShapeDefinition> group,
      List<Shape> made,
      CompletableFuture<Optional<Started>> started) {
    made.addAll(context.registry().create(schema, group, context.registry().newFillId()));
    if (made.isEmpty()) {
      started.complete(Optional.empty());
      return;
    }
    var fill = new ShapeFill(List.copyOf(made), context);
    long[] streamed = recent.ids();
    try {
      TableScan scan = null;
      if (schema.key().isEmpty()) {
        source.awaitVisible(streamed);
        scan = fill.openScan();
      }
      started.complete(Optional.of(new Started(fill, streamed, scan)));
    } catch (SourceException e) {
      started.completeExceptionally(e);
    }
  }

  private void read(Started started) {
    ShapeFill fill = started.fill();
    var reader = new TableReader<>(source, inbox, fill, context.tuning().batchBytes());
    try (TableScan scan = started.scan()) {
      source.awaitVisible(started.streamed());
      fill.covers(source.state());
      if (scan == null) {
        reader.readChunks(fill.table.shape, fill.filter, TrackedTable.START);
      } else {
        reader.readWhole(scan);
      }
    }
  }

  private void retry(List<Shape> made, List<List<ShapeDefinition>> groups) {
    Threads.await(inbox.submit(0, () -> made.forEach(context.registry()::drop)));
    groups.forEach(this::fill);
  }

  private void refuse(List<ShapeDefinition> group, List<Shape> made, ShapeException cause) {
    inbox.post(
        0,
        () -> {
          made.forEach(context.registry()::drop);
          group.forEach(definition -> context.registry().refuse(definition, cause));
        });
  }

  @Override
  public void close() {
    lanes.shutdownNow();
  }
}

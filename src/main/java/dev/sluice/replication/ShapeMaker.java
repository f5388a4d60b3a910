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
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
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

  private final ShapeFill.Context context;
  private final Source source;
  private final Inbox inbox;
  private final ReadStarter starter;
  private final ExecutorService lanes;
  private final SequencedMap<TableName, SequencedSet<ShapeDefinition>> waiting =
      new LinkedHashMap<>();

  ShapeMaker(ShapeFill.Context context, Inbox inbox, ReadStarter starter) {
    this.context = context;
    this.source = context.source();
    this.inbox = inbox;
    this.starter = starter;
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
      // A table that already has shapes has been through this check.
      if (!context.registry().tables.has(schema)) {
        starter.checkWriters(schema.table());
      }
      var started = new AtomicReference<ShapeFill>();
      // Changes before the mark may have other columns.
      Threads.await(
          inbox.submit(
              source.mark(),
              () -> {
                made.addAll(context.registry().create(schema, group));
                if (!made.isEmpty()) {
                  started.set(new ShapeFill(List.copyOf(made), context, starter));
                }
              }));
      Optional.ofNullable(started.get()).ifPresent(this::read);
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

  private void fail(List<ShapeDefinition> group, List<Shape> made, RuntimeException cause) {
    LOG.warn("Could not read table {} for a shape: {}", group.getFirst().table(), cause.toString());
    refuse(
        group,
        made,
        new ShapeException(null, "The snapshot failed. The service's log has the cause."));
  }

  private void read(ShapeFill fill) {
    var reader = new TableReader<>(source, inbox, fill, context.tuning().batchBytes());

    if (fill.table.table.isKeyless()) {
      try (TableScan scan = starter.openScan(fill.table.shape, fill.filter, fill::scanOpened)) {
        reader.readWhole(scan);
      }
    } else {
      starter.awaitStreamed();
      reader.readChunks(fill.table.shape, fill.filter, TrackedTable.START);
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

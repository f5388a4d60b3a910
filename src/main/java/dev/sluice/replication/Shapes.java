package dev.sluice.replication;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.sluice.plan.TableName;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.store.LogStore;
import dev.sluice.store.RequestQueue;
import dev.sluice.store.StoreListener;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;

/**
 * The leader's part in shapes: takes the requests for them, and drops those whose table has
 * changed.
 */
final class Shapes implements StoreListener, AutoCloseable {
  private static final String SUBJECT = "shapes";
  private static final int PAGE = 500;
  private static final String OFF =
      "The process that replicates has no shapes section in its configuration.";

  final ShapeRegistry registry;
  final ShapePlacer placer;

  private final Source source;
  private final RequestQueue requests;
  private final Inbox inbox;
  private final Monitor monitor;
  private final ShapeMaker maker;
  private final boolean isOn;
  private final Semaphore wake = new Semaphore(1);

  Shapes(
      ShapeFill.Context context,
      RequestQueue requests,
      Inbox inbox,
      RecentTransactions recent,
      Monitor monitor,
      boolean isOn) {
    this.registry = context.registry();
    this.placer = context.placer();
    this.source = context.source();
    this.requests = requests;
    this.inbox = inbox;
    this.monitor = monitor;
    this.isOn = isOn;
    maker = new ShapeMaker(context, inbox, recent);
  }

  @Override
  public void requestQueued() {
    wake.release();
  }

  /** Runs until interrupted. */
  void takeRequests() {
    try {
      while (true) {
        wake.acquire();
        wake.drainPermits();
        List<String> taken = requests.take(PAGE);
        if (!taken.isEmpty()) {
          handle(taken.stream().map(text -> Documents.read(text, ShapeRequest.class)).toList());
          wake.release();
        }
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      inbox.stop(e);
    }
  }

  private void handle(List<ShapeRequest> taken) {
    List<ShapeDefinition> wanted =
        taken.stream().map(ShapeRequest::create).filter(Objects::nonNull).toList();
    inbox.post(
        0,
        () -> {
          for (ShapeRequest request : taken) {
            request.used().forEach(registry::markUsed);
            if (request.drop() != null) {
              registry.drop(request.drop());
            }
          }
          if (isOn) {
            maker.make(wanted.stream().filter(definition -> !registry.has(definition)).toList());
          } else {
            wanted.forEach(
                definition -> registry.refuse(definition, new ShapeException(null, OFF)));
          }
        });
  }

  /** The stream carries no DDL, so this compares the catalog until interrupted. */
  void watchTables(Duration interval) {
    try {
      while (true) {
        Threads.sleep(interval);
        try {
          Map<ShapeTable, ShapeSchema.Difference> changed = changed(registry.tables.all());
          if (!changed.isEmpty()) {
            inbox.post(0, () -> changed.forEach(registry::dropAffected));
          }
          monitor.report(SUBJECT, List.of());
        } catch (SourceException e) {
          if (!Thread.currentThread().isInterrupted()) {
            monitor.failed(SUBJECT, "Could not compare the shapes with the source's tables", e);
          }
        }
      }
    } catch (CancellationException _) {
      // Replication has stopped.
    }
  }

  /**
   * For the writer, before it streams: takes up the stored shapes whose tables are as they were.
   */
  void restore(LogStore log) {
    registry.restore(log);
    changed(registry.tables.all()).forEach(registry::dropAffected);
  }

  boolean hasChanged(ShapeTable table) {
    return changed(List.of(table)).containsValue(ShapeSchema.Difference.OTHER);
  }

  private Map<ShapeTable, ShapeSchema.Difference> changed(List<ShapeTable> tables) {
    if (tables.isEmpty()) {
      return Map.of();
    }
    Map<TableName, ShapeSchema> now =
        ShapeSchema.readAll(
                source, tables.stream().map(table -> table.shape.name()).collect(toSet()))
            .stream()
            .collect(toMap(schema -> schema.table().name(), schema -> schema));
    Map<ShapeTable, ShapeSchema.Difference> changed = new HashMap<>();
    tables.forEach(
        table -> changed.put(table, table.schema.differenceTo(now.get(table.shape.name()))));
    changed.values().removeIf(ShapeSchema.Difference.NONE::equals);
    return changed;
  }

  /** For the writer. */
  void dropAll(String reason) {
    registry.tables.all().forEach(table -> registry.dropAll(table, reason));
  }

  @Override
  public void close() {
    maker.close();
  }
}

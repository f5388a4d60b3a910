package dev.sluice.replication;

import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
import dev.sluice.replication.TrackedTable.Stage;
import dev.sluice.source.Source;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.TableShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the tracked tables that a streamed change belongs to, and notices shapes that none has. */
final class Followers {
  private record Bound(TableShape shape, List<BoundTable> tables) {
    boolean fits(TableShape streamed) {
      for (BoundTable bound : tables) {
        if (bound.isFilling && bound.table.filling.isEmpty()) {
          return false;
        }
      }
      return shape.equals(streamed);
    }
  }

  private final Registry registry;
  private final Source source;
  private final Monitor monitor;
  private final CatalogWatcher catalog;
  private final Map<Long, Bound> bound = new HashMap<>();
  private final Map<Long, TableShape> askedAbout = new HashMap<>();
  private Map<Long, List<TrackedTable>> tracked = Map.of();
  private int revision = -1;

  Followers(Registry registry, Source source, Monitor monitor, CatalogWatcher catalog) {
    this.registry = registry;
    this.source = source;
    this.monitor = monitor;
    this.catalog = catalog;
  }

  /** Whether any of these changes may be to a tracked table. */
  boolean followAny(List<TransactionPart> parts) {
    refresh();
    return parts.stream()
        .flatMap(part -> part.changes().stream())
        .anyMatch(event ->
            !(event instanceof StreamEvent.RowChange change)
                || tracked.containsKey(change.table().sourceId()));
  }

  private void refresh() {
    if (revision != registry.revision()) {
      revision = registry.revision();
      tracked =
          registry.tables().stream()
              .collect(Collectors.groupingBy(table -> table.shape.sourceId()));
      bound.clear();
    }
  }

  List<BoundTable> of(TableShape shape, StreamEvent.Begin transaction) {
    refresh();
    Bound known = bound.get(shape.sourceId());
    if (known == null || !known.fits(shape)) {
      known = new Bound(shape, bind(shape, transaction));
      bound.put(shape.sourceId(), known);
    }
    return known.tables();
  }

  /** Whether the key of a row that this change inserts may have state. */
  boolean mayHaveState(
      FollowedTable table, StreamEvent.RowChange change, StreamEvent.Begin transaction) {
    // A shape does not outlive DDL on its table.
    return table.hasStateForFreeKeys()
        || (table instanceof BoundTable
            && catalog.redescriptions.isInDoubt(table.table, change.table(), transaction));
  }

  BoundTable bind(TrackedTable table, TableShape shape, Set<Integer> definitions) {
    return new BoundTable(
        table, shape, registry.definitions(definitions), table.filling, source, monitor);
  }

  private List<BoundTable> bind(TableShape shape, StreamEvent.Begin transaction) {
    List<BoundTable> tables = new ArrayList<>();
    boolean expected = false;
    for (TrackedTable table : tracked.getOrDefault(shape.sourceId(), List.of())) {
      if (table.stage == Stage.BROKEN) {
        continue;
      }
      if (table.canFollow(shape)) {
        tables.add(bind(table, shape, table.followers()));
        expected |= table.stage == Stage.CURRENT && table.shape.equals(shape);
      } else {
        giveUp(table, transaction);
      }
    }
    if (expected) {
      askedAbout.remove(shape.sourceId());
    } else if (!shape.equals(askedAbout.put(shape.sourceId(), shape))) {
      askAbout(shape, tables, transaction);
    }
    return tables;
  }

  private void askAbout(TableShape shape, List<BoundTable> tables, StreamEvent.Begin transaction) {
    // The survey may find the change undone, while rows of this shape remain.
    tables.stream()
        .filter(bound -> bound.table.stage == Stage.CURRENT)
        .forEach(bound -> registry.demote(bound.table, Stage.SUPERSEDED));
    if (!tables.isEmpty()
        || registry.patterns().stream().anyMatch(pattern -> pattern.matches(shape.name()))) {
      catalog.askAbout(transaction);
    } else {
      catalog.askIfPartition(transaction);
    }
  }

  /** Whether the table has been altered or dropped since it had this shape, or may not be read. */
  boolean isAltered(TableShape shape) {
    TableName name = shape.name();
    return source.describe(List.of(new TablePattern(name.schema(), name.name()))).stream()
        .noneMatch(now -> now.streamed() && now.readable() && now.shape().equals(shape));
  }

  void giveUp(TrackedTable table, StreamEvent.Begin transaction) {
    registry.demote(table, Stage.BROKEN);
    catalog.askAbout(transaction);
  }
}

package dev.sluice.plan;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A compiled sync config. Families, lookups and events say what becomes of a row; streams say which
 * buckets a request gets.
 *
 * @param snapshotFilters in the order written
 */
public record SyncPlan(
    List<Family> families,
    List<RowProjection> lookups,
    List<SyncStream> streams,
    List<EventDefinition> events,
    EventSql eventSql,
    List<SnapshotFilter> snapshotFilters) {
  public SyncPlan {
    families = List.copyOf(families);
    lookups = List.copyOf(lookups);
    streams = List.copyOf(streams);
    events = List.copyOf(events);
    snapshotFilters = List.copyOf(snapshotFilters);
  }

  /** Every pattern that the plan reads. */
  public Set<TablePattern> tables() {
    var tables = new LinkedHashSet<TablePattern>();
    Consumer<RowProjection> add = projection -> tables.add(projection.table());
    families.forEach(family -> family.members().forEach(add));
    lookups.forEach(add);
    events.forEach(event -> event.payloads().forEach(add));
    return tables;
  }

  /** The filter for a table's snapshot: the first whose pattern matches. */
  public Optional<SnapshotFilter> snapshotFilterFor(TableName table) {
    return snapshotFilters.stream().filter(filter -> filter.tables().matches(table)).findFirst();
  }
}

package dev.sluice.plan.compiler;

import dev.sluice.plan.EventDefinition;
import dev.sluice.plan.EventSql;
import dev.sluice.plan.Family;
import dev.sluice.plan.RowProjection;
import dev.sluice.plan.Selection;
import dev.sluice.plan.SnapshotFilter;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.SyncStream;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gathers a plan's parts, keeping one copy of each that several streams have in common. */
final class PlanBuilder {
  private final List<Family> families = new ArrayList<>();
  private final Map<Set<RowProjection>, Integer> sharedFamilies = new HashMap<>();
  private final Map<RowProjection, Integer> lookups = new LinkedHashMap<>();
  private final List<SyncStream> streams = new ArrayList<>();

  private final QueryRanks ranks = new QueryRanks();

  /** Due for each projection of a query that yields rows, in the order of the file. */
  RowProjection ranked(RowProjection rows, Span query, Context context) {
    return ranks.rank(rows, query, context);
  }

  int lookup(RowProjection lookup) {
    return lookups.computeIfAbsent(lookup, _ -> lookups.size());
  }

  int family(String name, List<RowProjection> members) {
    families.add(new Family(name, mergeFilters(members)));
    return families.size() - 1;
  }

  /** Buckets with the same content are the same buckets, however a request reaches them. */
  int sharedFamily(String name, List<RowProjection> members) {
    return sharedFamilies.computeIfAbsent(
        Set.copyOf(mergeFilters(members)), _ -> family(name, members));
  }

  /** Projections that differ only in their filters become one, which sends a row once. */
  private static List<RowProjection> mergeFilters(List<RowProjection> members) {
    var filters = new LinkedHashMap<RowProjection, List<Expr>>();
    for (RowProjection member : members) {
      filters
          .computeIfAbsent(withFilter(member, Expr.Literal.TRUE), _ -> new ArrayList<>())
          .add(member.selection().filter());
    }
    return filters.entrySet().stream()
        .map(merged -> withFilter(merged.getKey(), Expr.anyOf(merged.getValue())))
        .toList();
  }

  private static RowProjection withFilter(RowProjection rows, Expr filter) {
    var selection = new Selection(filter, rows.selection().expansions());
    return new RowProjection(rows.table(), rows.format(), selection, rows.keys(), rows.payload());
  }

  void add(SyncStream stream) {
    streams.add(stream);
  }

  SyncPlan build(List<EventDefinition> events, EventSql eventSql, List<SnapshotFilter> filters) {
    return new SyncPlan(
        families, List.copyOf(lookups.keySet()), streams, events, eventSql, filters);
  }
}

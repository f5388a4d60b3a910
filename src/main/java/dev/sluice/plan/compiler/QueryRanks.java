package dev.sluice.plan.compiler;

import dev.sluice.plan.RowProjection;
import dev.sluice.plan.RowProjection.AllColumns;
import dev.sluice.plan.RowProjection.ClientRow;
import dev.sluice.plan.RowProjection.Field;
import dev.sluice.plan.RowProjection.NamedField;
import dev.sluice.plan.RowProjection.Rank;
import dev.sluice.plan.TablePattern;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Span;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Ranks each query above every earlier one that may give a device another version of the same row.
 * Queries that cannot differ keep one rank, and so go on sharing their buckets.
 */
final class QueryRanks {
  /**
   * What a query makes of a source row.
   *
   * @param columns by name, where their order cannot matter
   * @param id the expressions that may give the row's id
   */
  private record Version(TablePattern table, List<Field> columns, boolean legacy, List<Expr> id) {
    static Version of(TablePattern table, ClientRow row) {
      List<Expr> id = new ArrayList<>();
      for (Field field : row.fields()) {
        switch (field) {
          case AllColumns _ -> id.add(new Expr.Column(0, "id"));
          case NamedField(String name, Expr value) when name.equals("id") -> {
            id.clear();
            id.add(value);
          }
          case NamedField _ -> {}
        }
      }
      SortedMap<String, Field> byName = new TreeMap<>();
      for (Field field : row.fields()) {
        if (field instanceof NamedField named) {
          byName.put(named.name(), field);
        }
      }
      List<Field> columns =
          byName.size() == row.fields().size() ? List.copyOf(byName.values()) : row.fields();
      return new Version(table, columns, row.legacy(), id.stream().distinct().toList());
    }
  }

  /** The last query so far that makes a version. */
  private record Ranked(Version version, int level, Span span) {}

  private final Map<TablePattern, Map<Version, Ranked>> byClientTable = new LinkedHashMap<>();
  private final Map<TablePattern, Map<Version, Ranked>> byWildcard = new LinkedHashMap<>();

  /** Takes the projections of each query in the order of the file. */
  RowProjection rank(RowProjection projection, Span span, Context context) {
    var row = (ClientRow) projection.payload();
    var version = Version.of(projection.table(), row);
    TablePattern clientTables = projection.clientTables();
    List<Ranked> earlier = earlierFor(clientTables);
    context.budget().spend(earlier.size() / 16, span);
    int level = 0;
    boolean byId = false;
    Ranked withOtherColumns = null;
    for (Ranked other : earlier) {
      if (!other.version.equals(version)) {
        level = Math.max(level, other.level + 1);
        byId |= !other.version.table.equals(version.table) || !other.version.id.equals(version.id);
        withOtherColumns = other.version.columns.equals(version.columns) ? withOtherColumns : other;
      }
    }
    if (withOtherColumns != null) {
      context
          .diagnostics()
          .warn(
              span,
              "The query on line %d gives the table `%s` other columns. A device that gets a row from both has only the columns of this one, as it is later in the file."
                  .formatted(
                      context.diagnostics().positionOf(withOtherColumns.span).line(),
                      clientTables.name()));
    }
    (clientTables.hasWildcardName() ? byWildcard : byClientTable)
        .computeIfAbsent(clientTables, _ -> new LinkedHashMap<>())
        .put(version, new Ranked(version, level, span));
    return new RowProjection(
        projection.table(),
        projection.format(),
        projection.selection(),
        projection.keys(),
        new ClientRow(row.table(), row.fields(), row.legacy(), new Rank(level, byId)));
  }

  private List<Ranked> earlierFor(TablePattern clientTables) {
    List<Ranked> earlier = new ArrayList<>();
    addOverlapping(byWildcard, clientTables, earlier);
    if (clientTables.hasWildcardName()) {
      addOverlapping(byClientTable, clientTables, earlier);
    } else {
      earlier.addAll(byClientTable.getOrDefault(clientTables, Map.of()).values());
    }
    return earlier;
  }

  private static void addOverlapping(
      Map<TablePattern, Map<Version, Ranked>> queries,
      TablePattern clientTables,
      List<Ranked> found) {
    queries.forEach((tables, versions) -> {
      if (tables.overlaps(clientTables)) {
        found.addAll(versions.values());
      }
    });
  }
}

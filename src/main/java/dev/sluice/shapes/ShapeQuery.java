package dev.sluice.shapes;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.plan.TableName;
import dev.sluice.replication.ShapeDefinition;
import dev.sluice.replication.ShapeException;
import dev.sluice.replication.ShapeSchema;
import dev.sluice.sql.postgres.Identifiers;
import dev.sluice.sql.postgres.WhereClause;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A shape as a client wrote it. */
record ShapeQuery(
    String table,
    @Nullable String where,
    Map<Integer, String> params,
    @Nullable String columns,
    @Nullable String queryableColumns,
    boolean sendsOldValues,
    boolean changesOnly) {

  static ShapeQuery of(Parameters given) {
    return new ShapeQuery(
        given.required("table"),
        given.optional("where"),
        given.placeholders(),
        given.get("columns"),
        given.get("queryable_columns"),
        given.choice("replica", "default", "full"),
        given.choice("log", "full", "changes_only"));
  }

  TableName tableName(String defaultSchema) {
    List<String> parts = ShapeException.blaming("table", () -> Identifiers.qualified(table));
    return new TableName(parts.size() == 1 ? defaultSchema : parts.getFirst(), parts.getLast());
  }

  /** The columns that may be selected, and that subsets may name. Empty if not given. */
  List<String> queryable() {
    return names("queryable_columns", queryableColumns);
  }

  /** Checks it against its table, and throws a {@link ShapeException} at the first fault. */
  ShapeDefinition resolve(ShapeSchema schema) {
    List<String> queryable = queryable();
    schema.select("queryable_columns", queryable);
    List<String> selected = columns == null ? queryable : names("columns", columns);
    if (!queryable.isEmpty() && !queryable.containsAll(selected)) {
      throw new ShapeException("columns", "It may name only those in queryable_columns.");
    }
    WhereClause clause =
        ShapeException.blaming("where", () -> WhereClause.compile(where, params, schema.columns()));
    var definition =
        new ShapeDefinition(
            schema.table().name(), clause.sql(), selected, sendsOldValues, changesOnly);
    schema.columnsOf(definition);
    return definition;
  }

  /** Roughly its size in memory. */
  int weight() {
    return 500
        + Stream.concat(
                Stream.of(table, where, columns, queryableColumns), params.values().stream())
            .mapToInt(text -> 50 + requireNonNullElse(text, "").length())
            .sum();
  }

  private static List<String> names(String parameter, @Nullable String list) {
    return list == null
        ? List.of()
        : ShapeException.blaming(parameter, () -> Identifiers.list(list)).stream()
            .distinct()
            .sorted()
            .toList();
  }
}

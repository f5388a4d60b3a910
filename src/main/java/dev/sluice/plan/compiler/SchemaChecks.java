package dev.sluice.plan.compiler;

import dev.sluice.plan.MissingColumn;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
import dev.sluice.sql.Span;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reports names that the source lacks. A missing table gives no rows and may appear later, so only
 * a column in a condition is an error.
 */
final class SchemaChecks {
  private record Column(TablePattern pattern, String name) {}

  private record Mention(Column column, Span span, boolean isSelected) {}

  private final @Nullable SourceSchema source;
  private final @Nullable Map<TableName, List<String>> tables;
  private final Set<Mention> mentions = new LinkedHashSet<>();
  private final Map<Column, Set<ColumnType>> types = new HashMap<>();
  private final Set<String> names = new TreeSet<>();
  private final Diagnostics diagnostics;
  private final Map<TablePattern, Optional<Set<String>>> columnsByPattern = new HashMap<>();
  private final Map<TablePattern, Position> firstMentions = new HashMap<>();

  /** Without a source, nothing is checked. */
  SchemaChecks(@Nullable SourceSchema source, Diagnostics diagnostics) {
    this.source = source;
    this.tables = source == null ? null : source.columns();
    if (tables != null) {
      tables.keySet().forEach(table -> names.add(table.name()));
    }
    this.diagnostics = diagnostics;
  }

  void checkTable(TablePattern pattern, Span span) {
    firstMentions.merge(
        pattern,
        diagnostics.positionOf(span),
        (one, other) -> one.startOffset() <= other.startOffset() ? one : other);
    if (tables != null && columnsOf(pattern).isEmpty()) {

      String hint =
          names.contains(pattern.name())
              ? " Another schema has a table of that name."
              : diagnostics.suggest(pattern.name(), names);
      diagnostics.warn(span, "Table not found: " + pattern.describe() + "." + hint);
    }
  }

  Map<TablePattern, Position> firstMentions() {
    return firstMentions;
  }

  void noteColumn(TablePattern pattern, String column, Span span, boolean isSelected) {
    if (source != null) {
      mentions.add(new Mention(new Column(pattern, column), span, isSelected));
    }
  }

  /** Only the plan shows which of a subquery's columns a condition depends on. */
  void checkColumns(SyncPlan plan) {
    if (source == null) {
      return;
    }
    Map<Column, MissingColumn> inConditions = new HashMap<>();
    Map<Column, MissingColumn> selected = new HashMap<>();
    for (MissingColumn missing : MissingColumn.find(plan, source.columns())) {
      (missing.inCondition() ? inConditions : selected)
          .put(new Column(missing.pattern(), missing.name()), missing);
    }
    for (Mention mention : mentions) {
      Column column = mention.column();
      MissingColumn missing = (mention.isSelected() ? selected : inConditions).get(column);
      if (missing == null && lacksColumn(column.pattern(), column.name())) {
        missing =
            new MissingColumn(
                column.pattern(), column.name(), false, List.of(column.pattern().describe()));
      }
      if (missing != null) {
        report(missing, mention.span(), source.isStrict());
      }
    }
  }

  private void report(MissingColumn missing, Span span, boolean isStrict) {
    Set<String> others = new TreeSet<>(columnsOf(missing.pattern()).orElseThrow());
    others.remove(missing.name());
    String message =
        missing.cause()
            + diagnostics.suggest(missing.name(), others)
            + (missing.inCondition() ? " " + missing.consequence() : "");
    if (missing.inCondition() && isStrict) {
      diagnostics.error(span, message);
    } else {
      diagnostics.warn(span, message);
    }
  }

  /** Those that the column has in the matching tables. */
  Set<ColumnType> typesOf(TablePattern pattern, String column) {
    if (source == null) {
      return Set.of();
    }
    Map<TableName, Map<String, ColumnType>> known = source.types();
    return types.computeIfAbsent(
        new Column(pattern, column),
        _ ->
            known.entrySet().stream()
                .filter(table -> pattern.matches(table.getKey()))
                .flatMap(table -> Stream.ofNullable(table.getValue().get(column)))
                .collect(Collectors.toSet()));
  }

  boolean lacksColumn(TablePattern pattern, String column) {
    return columnsOf(pattern).filter(columns -> !columns.contains(column)).isPresent();
  }

  boolean hasTable(TableName table) {
    return tables != null && tables.containsKey(table);
  }

  /** Those of all the matching tables, if there are any. */
  private Optional<Set<String>> columnsOf(TablePattern pattern) {
    Map<TableName, List<String>> known = tables;
    if (known == null) {
      return Optional.empty();
    }
    return columnsByPattern.computeIfAbsent(
        pattern,
        _ -> {
          var columns = new TreeSet<String>();
          known.forEach((table, own) -> columns.addAll(pattern.matches(table) ? own : List.of()));
          return columns.isEmpty() ? Optional.empty() : Optional.of(columns);
        });
  }
}

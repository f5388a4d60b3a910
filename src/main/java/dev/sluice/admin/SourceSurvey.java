package dev.sluice.admin;

import dev.sluice.plan.RowProjection;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
import dev.sluice.plan.compiler.SourceSchema;
import dev.sluice.source.ColumnProblems;
import dev.sluice.source.Problem;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.source.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One look at the tables that a plan reads. If the source cannot be asked, each report says why.
 */
final class SourceSurvey {
  private final Set<TablePattern> patterns;
  private final Set<TablePattern> data;
  private final Set<TablePattern> lookups;
  private final List<SourceTable> tables;
  private final SyncPlan plan;
  private final List<TableName> allNames;
  private final @Nullable Problem failure;

  private SourceSurvey(
      SyncPlan plan,
      List<SourceTable> tables,
      List<TableName> allNames,
      @Nullable Problem failure) {
    this.plan = plan;
    patterns = plan.tables();
    data =
        plan.families().stream()
            .flatMap(family -> family.members().stream())
            .map(RowProjection::table)
            .collect(Collectors.toSet());
    lookups = plan.lookups().stream().map(RowProjection::table).collect(Collectors.toSet());
    this.tables = tables;
    this.allNames = allNames;
    this.failure = failure;
  }

  static SourceSurvey of(SyncPlan plan, Source source) {
    try {
      return new SourceSurvey(plan, source.describe(plan.tables()), source.tableNames(), null);
    } catch (SourceException e) {
      return failed(plan, problem(e));
    }
  }

  static SourceSurvey failed(SyncPlan plan, Problem failure) {
    return new SourceSurvey(plan, List.of(), List.of(), failure);
  }

  static Problem problem(SourceException failure) {
    return new Problem(true, String.valueOf(failure.getMessage()));
  }

  Optional<Problem> failure() {
    return Optional.ofNullable(failure);
  }

  Set<TablePattern> patterns() {
    return patterns;
  }

  /** Asks for the columns' types, which callers that poll do without. Null if the survey failed. */
  @Nullable SourceSchema schema(Source source) {
    try {
      return failure == null ? SourceSchemas.of(tables, allNames, source, true) : null;
    } catch (SourceException _) {
      return new SourceSchema(ColumnProblems.columns(tables), Map.of(), true);
    }
  }

  List<SourceTable> tables() {
    return tables;
  }

  /** All that a {@link Review} reports at its place in the config. */
  Set<Problem> problems() {
    return Stream.concat(
            tables.stream().flatMap(table -> table.problems().stream()),
            ColumnProblems.of(plan, tables).stream())
        .collect(Collectors.toSet());
  }

  /** The problems of the matching tables that exist. */
  List<Problem> problems(TablePattern pattern) {
    return matching(pattern).flatMap(table -> table.problems().stream()).toList();
  }

  /** A pattern without a wildcard always has exactly one report. */
  List<TableReport> reports(TablePattern pattern) {
    var named = new TableName(pattern.schema(), pattern.name());
    if (failure != null) {
      return List.of(report(pattern, named, List.of(), List.of(failure)));
    }
    List<TableReport> found =
        matching(pattern)
            .map(table ->
                report(
                    pattern,
                    table.shape().name(),
                    table.shape().identityColumns(),
                    table.problems()))
            .toList();
    if (found.isEmpty() && !pattern.hasWildcard()) {
      var missing = new Problem(false, "Table " + named + " not found.");
      return List.of(report(pattern, named, List.of(), List.of(missing)));
    }
    return found;
  }

  private Stream<SourceTable> matching(TablePattern pattern) {
    return tables.stream().filter(table -> pattern.matches(table.shape().name()));
  }

  private TableReport report(
      TablePattern pattern, TableName table, List<String> identity, List<Problem> problems) {
    return new TableReport(
        table.schema(),
        table.name(),
        pattern.hasWildcard() ? pattern.name() : null,
        identity,
        data.contains(pattern),
        lookups.contains(pattern),
        problems.stream().map(ReportedError::of).toList());
  }
}

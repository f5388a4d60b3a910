package dev.sluice.admin;

import dev.sluice.plan.RowProjection;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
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
  private final @Nullable Problem failure;

  private SourceSurvey(SyncPlan plan, List<SourceTable> tables, @Nullable Problem failure) {
    patterns = plan.tables();
    data =
        plan.families().stream()
            .flatMap(family -> family.members().stream())
            .map(RowProjection::table)
            .collect(Collectors.toSet());
    lookups = plan.lookups().stream().map(RowProjection::table).collect(Collectors.toSet());
    this.tables = tables;
    this.failure = failure;
  }

  static SourceSurvey of(SyncPlan plan, Source source) {
    try {
      return new SourceSurvey(plan, source.describe(plan.tables()), null);
    } catch (SourceException e) {
      return failed(plan, problem(e));
    }
  }

  static SourceSurvey failed(SyncPlan plan, Problem failure) {
    return new SourceSurvey(plan, List.of(), failure);
  }

  /** What keeps the source as a whole from being replicated, if anything does. */
  static List<ReportedError> check(Source source) {
    try {
      source.check();
      return List.of();
    } catch (SourceException e) {
      return List.of(ReportedError.of(problem(e)));
    }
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

  /** The columns of each table found, or null if the source could not be asked. */
  @Nullable Map<TableName, List<String>> columns() {
    return failure != null ? null : DeployCheck.columns(tables);
  }

  List<SourceTable> tables() {
    return tables;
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

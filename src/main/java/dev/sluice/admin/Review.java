package dev.sluice.admin;

import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TablePattern;
import dev.sluice.plan.compiler.Compilation;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.compiler.Position;
import dev.sluice.source.Problem;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A sync config checked against the source.
 *
 * @param errors the config's own, and the problems of its tables at the places that name them
 * @param deployable null if a deploy would be refused, or the source could not be asked
 */
record Review(
    boolean compiles,
    List<TableReport> tables,
    Set<ReportedError> errors,
    @Nullable SyncPlan deployable) {
  /** Unless asked to try the snapshot filters, it reads only the catalog. */
  static Review forDeploy(String yaml, Source source, boolean tryFilters) {
    Compilation alone = PlanCompiler.compile(yaml, source.defaultSchema());
    SyncPlan plan = alone.plan();
    if (plan == null) {
      return new Review(false, List.of(), errors(alone), null);
    }
    SourceSurvey survey = SourceSurvey.of(plan, source);
    Compilation compiled = compile(yaml, source, survey);
    try {
      return of(
          tryFilters ? DeployCheck.withFiltersTried(compiled, survey.tables(), source) : compiled,
          survey);
    } catch (SourceException e) {
      return of(compiled, SourceSurvey.failed(plan, SourceSurvey.problem(e)));
    }
  }

  static Review of(String yaml, Source source, SourceSurvey survey) {
    return of(compile(yaml, source, survey), survey);
  }

  private static Compilation compile(String yaml, Source source, SourceSurvey survey) {
    return PlanCompiler.compile(yaml, source.defaultSchema(), survey.schema(source));
  }

  private static Review of(Compilation compiled, SourceSurvey survey) {
    Set<ReportedError> errors = errors(compiled);
    survey.failure().map(ReportedError::of).ifPresent(errors::add);
    List<TableReport> tables = new ArrayList<>();
    for (TablePattern pattern : survey.patterns()) {
      tables.addAll(survey.reports(pattern));
      Position mention = compiled.tablePositions().get(pattern);
      for (Problem problem : survey.problems(pattern)) {
        errors.add(
            mention == null ? ReportedError.of(problem) : ReportedError.at(mention, problem));
      }
    }
    return new Review(true, tables, errors, survey.failure().isEmpty() ? compiled.plan() : null);
  }

  private static Set<ReportedError> errors(Compilation compiled) {
    Set<ReportedError> errors = new LinkedHashSet<>();
    compiled.diagnostics().forEach(diagnostic -> errors.add(ReportedError.of(diagnostic)));
    return errors;
  }
}

package dev.sluice.admin;

import dev.sluice.plan.Compilation;
import dev.sluice.plan.Diagnostic;
import dev.sluice.plan.PlanCompiler;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TablePattern;
import dev.sluice.source.Problem;
import dev.sluice.source.Source;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A sync config checked against the source.
 *
 * @param errors the config's own, and the problems of its tables at the places that name them
 */
record Review(boolean compiles, List<TableReport> tables, Set<ReportedError> errors) {
  static Review of(String yaml, Source source) {
    // Against an empty source, the compiler points at every mention of a table.
    Compilation mentions = PlanCompiler.compile(yaml, source.defaultSchema(), Map.of());
    SyncPlan plan = mentions.plan();
    if (plan == null) {
      return new Review(
          false, List.of(), errors(PlanCompiler.compile(yaml, source.defaultSchema())));
    }
    SourceSurvey survey = SourceSurvey.of(plan, source);
    Set<ReportedError> errors =
        errors(PlanCompiler.compile(yaml, source.defaultSchema(), survey.columns()));
    survey.failure().map(ReportedError::of).ifPresent(errors::add);
    List<TableReport> tables = new ArrayList<>();
    for (TablePattern pattern : plan.tables()) {
      tables.addAll(survey.reports(pattern));
      for (Problem problem : survey.problems(pattern)) {
        errors.add(
            firstMention(pattern, mentions)
                .map(mention -> ReportedError.at(mention, problem))
                .orElseGet(() -> ReportedError.of(problem)));
      }
    }
    return new Review(true, tables, errors);
  }

  boolean mentions(Problem problem) {
    return errors.stream().anyMatch(error -> error.message().startsWith(problem.message()));
  }

  private static Set<ReportedError> errors(Compilation compiled) {
    Set<ReportedError> errors = new LinkedHashSet<>();
    compiled.diagnostics().forEach(diagnostic -> errors.add(ReportedError.of(diagnostic)));
    return errors;
  }

  private static Optional<Diagnostic> firstMention(TablePattern pattern, Compilation mentions) {
    String warning = "Table not found: " + pattern.schema() + "." + pattern.name() + ". ";
    return mentions.diagnostics().stream()
        .filter(diagnostic -> diagnostic.message().startsWith(warning))
        .findFirst();
  }
}

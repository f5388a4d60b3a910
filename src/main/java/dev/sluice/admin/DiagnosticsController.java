package dev.sluice.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.replication.Deployments;
import dev.sluice.replication.ReadProgress;
import dev.sluice.replication.ReplicationStatus;
import dev.sluice.replication.Replicator;
import dev.sluice.source.Problem;
import dev.sluice.source.SlotStatus;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoredPlan;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import tools.jackson.databind.annotation.JsonNaming;

/** Tells operators how replication is doing, and what is wrong. */
@RestController
final class DiagnosticsController {
  @JsonNaming(SnakeCaseStrategy.class)
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Diagnostics(
      List<SourceStatus> connections,
      @Nullable VersionStatus activeSyncRules,
      @Nullable VersionStatus deployingSyncRules,
      List<TableProgress> snapshotProgress) {}

  @JsonNaming(SnakeCaseStrategy.class)
  record SourceStatus(
      String id, String postgresUri, boolean connected, List<ReportedError> errors) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record VersionStatus(
      @Nullable String content, List<ConnectionReport> connections, List<ReportedError> errors) {}

  @JsonNaming(SnakeCaseStrategy.class)
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record TableProgress(
      String schema,
      String name,
      long rows,
      double percent,
      long rowsPerSecond,
      @Nullable Double secondsLeft) {
    static TableProgress of(ReadProgress read) {
      Duration left = read.timeLeft();
      return new TableProgress(
          read.table().schema(),
          read.table().name(),
          read.rows(),
          Math.floor(read.fraction() * 1000) / 10,
          read.rowsPerSecond(),
          left == null ? null : left.toMillis() / 1000.0);
    }
  }

  /** What all versions share, since they share one slot. */
  private record Findings(
      boolean connected, ReplicationStatus replication, Optional<SlotStatus> slot) {
    List<Problem> problems() {
      List<Problem> problems = new ArrayList<>(replication.problems());
      StreamAlarms.staleness(replication, Instant.now()).ifPresent(problems::add);
      slot.flatMap(StreamAlarms::walBudget).ifPresent(problems::add);
      return problems;
    }
  }

  private final Source source;
  private final LogStore log;
  private final Deployments deployments;
  private final Replicator replicator;
  private final PromptSurveys surveys;
  private final AdminSettings settings;

  DiagnosticsController(
      Source source,
      LogStore log,
      Deployments deployments,
      Replicator replicator,
      PromptSurveys surveys,
      AdminSettings settings) {
    this.source = source;
    this.log = log;
    this.deployments = deployments;
    this.replicator = replicator;
    this.surveys = surveys;
    this.settings = settings;
  }

  @PostMapping("/api/admin/v1/diagnostics")
  Data<Diagnostics> diagnostics(HttpServletRequest request) {
    boolean withContent = RequestBodies.flag(request, "sync_rules_content");
    List<ReportedError> faults = new ArrayList<>();
    Optional<SlotStatus> slot = Optional.empty();
    try {
      source.check();
      slot = source.slotStatus(replicator.slot());
    } catch (SourceException e) {
      faults.add(ReportedError.of(SourceSurvey.problem(e)));
    }
    var findings = new Findings(faults.isEmpty(), replicator.status(), slot);
    Versions versions = Versions.of(deployments);
    return new Data<>(
        new Diagnostics(
            List.of(
                new SourceStatus(
                    settings.connectionId(),
                    settings.sourceUri(),
                    findings.connected(),
                    ReportedError.stamped(faults))),
            versions.active().map(plan -> status(plan, true, withContent, findings)).orElse(null),
            versions.next().map(plan -> status(plan, false, withContent, findings)).orElse(null),
            findings.replication().reads().stream().map(TableProgress::of).toList()));
  }

  private VersionStatus status(
      StoredPlan stored, boolean active, boolean withContent, Findings findings) {
    SourceSurvey survey =
        findings.connected()
            ? SourceSurvey.of(deployments.plan(stored), source)
            : surveys.of(stored);
    Review review = Review.of(stored.content(), source, survey);
    Set<ReportedError> errors = new LinkedHashSet<>(review.errors());
    List<Problem> problems = findings.problems();
    problems.removeAll(survey.problems());
    problems.forEach(problem -> errors.add(ReportedError.of(problem)));
    String position = active ? source.positionText(log.progress().checkpoint().position()) : null;
    return new VersionStatus(
        withContent ? stored.content() : null,
        List.of(
            new ConnectionReport(
                settings,
                deployments.label(stored.version()),
                active,
                StreamReport.of(position, findings.replication(), findings.slot().orElse(null)),
                review.tables())),
        ReportedError.stamped(errors));
  }
}

package dev.sluice.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.plan.SyncPlan;
import dev.sluice.replication.DeployPreview;
import dev.sluice.replication.Deployments;
import dev.sluice.replication.Replicator;
import dev.sluice.source.Source;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoredPlan;
import jakarta.servlet.http.HttpServletRequest;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import tools.jackson.databind.annotation.JsonNaming;

/** Checks sync configs against the source, and tells operators what is wrong with either. */
@RestController
@RequestMapping("/api/admin/v1")
final class AdminController {
  @JsonNaming(SnakeCaseStrategy.class)
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Diagnostics(
      List<SourceStatus> connections,
      @Nullable ConfigStatus activeSyncRules,
      @Nullable ConfigStatus deployingSyncRules) {}

  record SourceStatus(String id, boolean connected, List<ReportedError> errors) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record ConfigStatus(
      @Nullable String content,
      List<ConfigTables> connections,
      Set<ReportedError> errors,
      @Nullable DeployReport deploy) {}

  @JsonNaming(SnakeCaseStrategy.class)
  record ConfigTables(
      String id,
      String tag,
      String slotName,
      boolean initialReplicationDone,
      List<TableReport> tables) {}

  private final Source source;
  private final LogStore log;
  private final Deployments deployments;
  private final Replicator replicator;
  private final AdminSettings settings;

  AdminController(
      Source source,
      LogStore log,
      Deployments deployments,
      Replicator replicator,
      AdminSettings settings) {
    this.source = source;
    this.log = log;
    this.deployments = deployments;
    this.replicator = replicator;
    this.settings = settings;
  }

  @PostMapping("/validate")
  Data<ConfigStatus> validate(HttpServletRequest request) {
    Review review = Review.forDeploy(RequestBodies.syncConfig(request, "sync_rules"), source);
    List<ConfigTables> connections =
        review.compiles() ? List.of(tables(review, "", false)) : List.of();
    SyncPlan plan = review.deployable();
    DeployReport deploy =
        plan == null
            ? null
            : DeployReport.of(DeployPreview.of(plan, source, log, deployments), plan, source);
    return new Data<>(new ConfigStatus(null, connections, review.errors(), deploy));
  }

  @PostMapping("/diagnostics")
  Data<Diagnostics> diagnostics(HttpServletRequest request) {
    boolean withContent = RequestBodies.flag(request, "sync_rules_content");
    List<ReportedError> errors = SourceSurvey.check(source);
    Versions versions = Versions.of(deployments);
    return new Data<>(
        new Diagnostics(
            List.of(new SourceStatus(settings.connectionId(), errors.isEmpty(), errors)),
            versions.active().map(plan -> status(plan, true, withContent)).orElse(null),
            versions.next().map(plan -> status(plan, false, withContent)).orElse(null)));
  }

  private ConfigStatus status(StoredPlan stored, boolean active, boolean withContent) {
    Review review =
        Review.of(stored.content(), source, SourceSurvey.of(deployments.plan(stored), source));
    Set<ReportedError> errors = new LinkedHashSet<>(review.errors());
    replicator.status().problems().stream()
        .filter(problem -> !review.mentions(problem))
        .forEach(problem -> errors.add(ReportedError.of(problem)));
    return new ConfigStatus(
        withContent ? stored.content() : null,
        List.of(tables(review, deployments.label(stored.version()), active)),
        errors,
        null);
  }

  private ConfigTables tables(Review review, String label, boolean replicated) {
    return new ConfigTables(
        settings.connectionId(), settings.connectionTag(), label, replicated, review.tables());
  }
}

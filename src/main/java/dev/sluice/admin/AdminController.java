package dev.sluice.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.replication.Deployments;
import dev.sluice.replication.Replicator;
import dev.sluice.source.Source;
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
      @Nullable String content, List<ConfigTables> connections, Set<ReportedError> errors) {}

  @JsonNaming(SnakeCaseStrategy.class)
  record ConfigTables(
      String id,
      String tag,
      String slotName,
      boolean initialReplicationDone,
      List<TableReport> tables) {}

  private final Source source;
  private final Deployments deployments;
  private final Replicator replicator;
  private final AdminSettings settings;

  AdminController(
      Source source, Deployments deployments, Replicator replicator, AdminSettings settings) {
    this.source = source;
    this.deployments = deployments;
    this.replicator = replicator;
    this.settings = settings;
  }

  @PostMapping("/validate")
  Data<ConfigStatus> validate(HttpServletRequest request) {
    Review review = Review.of(RequestBodies.syncConfig(request, "sync_rules"), source);
    List<ConfigTables> connections =
        review.compiles() ? List.of(tables(review, "", false)) : List.of();
    return new Data<>(new ConfigStatus(null, connections, review.errors()));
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
    Review review = Review.of(stored.content(), source);
    Set<ReportedError> errors = new LinkedHashSet<>(review.errors());
    replicator.status().problems().stream()
        .filter(problem -> !review.mentions(problem))
        .forEach(problem -> errors.add(ReportedError.of(problem)));
    return new ConfigStatus(
        withContent ? stored.content() : null,
        List.of(tables(review, deployments.label(stored.version()), active)),
        errors);
  }

  private ConfigTables tables(Review review, String label, boolean replicated) {
    return new ConfigTables(
        settings.connectionId(), settings.connectionTag(), label, replicated, review.tables());
  }
}

package dev.sluice.admin;

import dev.sluice.plan.SyncPlan;
import dev.sluice.replication.DeployPreview;
import dev.sluice.replication.Deployments;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.store.LogStore;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Checks a sync config against the source, and says what deploying it would do. */
@RestController
record ValidationController(
    Source source, LogStore log, Deployments deployments, AdminSettings settings) {
  @ApiJson
  record Validation(
      List<ConnectionReport> connections,
      List<ReportedError> errors,
      @Nullable DeployReport deploy) {}

  @PostMapping("/api/admin/v1/validate")
  Data<Validation> validate(
      HttpServletRequest request, @RequestParam(defaultValue = "true") boolean preview) {
    Review review =
        Review.forDeploy(AdminRequests.syncConfig(request, "sync_rules"), source, preview);
    List<ReportedError> errors = new ArrayList<>(review.errors());
    SyncPlan plan = review.deployable();
    DeployReport deploy = null;
    if (plan != null && preview) {
      try {
        deploy = DeployReport.of(DeployPreview.of(plan, source, log, deployments), plan, source);
      } catch (SourceException e) {
        errors.add(ReportedError.of(SourceSurvey.problem(e)));
      }
    }
    List<ConnectionReport> connections =
        review.compiles()
            ? List.of(new ConnectionReport(settings, "", false, null, review.tables()))
            : List.of();
    return new Data<>(new Validation(connections, ReportedError.stamped(errors), deploy));
  }
}

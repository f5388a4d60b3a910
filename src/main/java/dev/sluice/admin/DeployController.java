package dev.sluice.admin;

import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.compiler.Compilation;
import dev.sluice.replication.Deployments;
import dev.sluice.source.Source;
import dev.sluice.store.StoredPlan;
import dev.sluice.sync.ApiException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Stores new versions of the sync config. */
@RestController
record DeployController(Source source, Deployments deployments, AdminSettings settings) {
  private static final Logger LOG = LoggerFactory.getLogger(DeployController.class);

  @PostMapping("/api/sync-rules/v1/deploy")
  Data<Map<String, String>> deploy(HttpServletRequest request) {
    if (settings.fixedSyncConfig()) {
      throw new ApiException(
          422,
          "PSYNC_S4105",
          "Sync config API disabled",
          "The service's configuration supplies the sync config. Change it there and restart.");
    }
    String content = AdminRequests.syncConfig(request, "content");
    Compilation compiled = DeployCheck.compileStrictly(content, source);
    String label = deployments.label(deployments.deploy(content, plan(compiled)).version());
    LOG.info("Deployed sync config {}.", label);
    compiled.diagnostics().forEach(warning -> LOG.warn("{}: {}", label, warning.message()));
    return new Data<>(Map.of("slot_name", label));
  }

  @PostMapping("/api/sync-rules/v1/reprocess")
  Data<Map<String, String>> reprocess(HttpServletRequest request) {
    return new Data<>(Map.of("slot_name", rebuild(request)));
  }

  @PostMapping("/api/admin/v1/reprocess")
  Data<Map<String, List<Map<String, String>>>> reprocessConnections(HttpServletRequest request) {
    Map<String, String> connection =
        Map.of(
            "id", settings.connectionId(),
            "tag", settings.connectionTag(),
            "slot_name", rebuild(request));
    return new Data<>(Map.of("connections", List.of(connection)));
  }

  private String rebuild(HttpServletRequest request) {
    AdminRequests.object(request);
    Versions versions = Versions.of(deployments);
    if (versions.next().isPresent()) {
      throw busy();
    }
    StoredPlan active = versions.requireActive();
    SyncPlan plan = plan(DeployCheck.compileStrictly(active.content(), source));
    // The check can take seconds, and a deploy made meanwhile must not be undone.
    String label =
        deployments.label(
            deployments.rebuild(active, plan).orElseThrow(DeployController::busy).version());
    LOG.info("Reading all tables again, as sync config {}.", label);
    return label;
  }

  private static ApiException busy() {
    return new ApiException(
        409, "PSYNC_S4106", "Busy processing sync config - cannot reprocess", null);
  }

  private static SyncPlan plan(Compilation compiled) {
    SyncPlan plan = compiled.plan();
    if (plan == null) {
      throw new ApiException(
          422, "PSYNC_R0001", "Sync config parsing failed", String.join("\n", compiled.errors()));
    }
    return plan;
  }
}

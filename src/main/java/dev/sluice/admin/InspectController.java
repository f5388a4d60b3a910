package dev.sluice.admin;

import dev.sluice.plan.SyncPlan;
import dev.sluice.replication.Deployments;
import dev.sluice.replication.Replicator;
import dev.sluice.source.Source;
import dev.sluice.store.BehindHorizonException;
import dev.sluice.store.LogStore;
import dev.sluice.sync.Access;
import dev.sluice.sync.ApiException;
import dev.sluice.sync.SyncService;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Shows what a user would be served, and why a row is or is not among it. */
@RestController
final class InspectController {
  private final SyncService sync;
  private final Source source;
  private final LogStore log;
  private final Deployments deployments;
  private final Replicator replicator;

  InspectController(
      SyncService sync,
      Source source,
      LogStore log,
      Deployments deployments,
      Replicator replicator) {
    this.replicator = replicator;
    this.sync = sync;
    this.source = source;
    this.log = log;
    this.deployments = deployments;
  }

  @PostMapping("/api/admin/v1/inspect")
  Data<Inspection> inspect(HttpServletRequest request) {
    JsonNode body = RequestBodies.object(request);
    String table = RequestBodies.text(body, "table");
    String key = RequestBodies.text(body, "key");
    if ((table == null) != (key == null)) {
      throw RequestBodies.invalid("To ask about a row, give both \"table\" and \"key\".");
    }
    String claims = claims(body);
    SyncPlan plan = deployments.plan(Versions.of(deployments).requireActive());
    WantedRow wanted =
        table == null || key == null ? null : WantedRow.fetch(table, key, plan, source);
    try {
      Access access = sync.access(claims, body);
      Inspection.RowVerdict row =
          wanted == null
              ? null
              : RowExplainer.explain(access, wanted, source, log, replicator.status());
      return new Data<>(new BucketCensus(access, log).report(row));
    } catch (BehindHorizonException _) {
      throw new ApiException(
          503, "PSYNC_S2003", "The inspection took too long", "Its checkpoint is gone. Try again.");
    }
  }

  private static String claims(JsonNode body) {
    JsonNode given = body.path("claims");
    if (!given.isObject() && !given.isMissingNode()) {
      throw RequestBodies.invalid("\"claims\" must be an object.");
    }
    ObjectNode claims =
        given instanceof ObjectNode object ? object : JsonMapper.shared().createObjectNode();
    String user = RequestBodies.text(body, "user_id");
    return (user == null ? claims : claims.put("sub", user)).toString();
  }
}

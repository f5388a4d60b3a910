package dev.sluice.admin;

import dev.sluice.plan.RowProjection;
import dev.sluice.plan.RowProjection.ClientRow;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.SyncStream;
import dev.sluice.plan.TablePattern;
import dev.sluice.plan.compiler.Compilation;
import dev.sluice.replication.Deployments;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.store.StoredPlan;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Optional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Describes sync configs. */
@RestController
@RequestMapping("/api/sync-rules/v1")
record SyncRulesController(Source source, Deployments deployments, PromptSurveys surveys) {

  @PostMapping("/validate")
  ObjectNode validate(HttpServletRequest request) {
    String content = AdminRequests.syncConfig(request, "content");
    try {
      Compilation compiled = DeployCheck.compileStrictly(content, source);
      SyncPlan plan = compiled.plan();
      return plan == null
          ? invalid(compiled.errors())
          : describe(plan, SourceSurvey.of(plan, source));
    } catch (SourceException e) {
      return invalid(List.of(String.valueOf(e.getMessage())));
    }
  }

  @GetMapping("/current")
  Data<ObjectNode> current() {
    Versions versions = Versions.of(deployments);
    StoredPlan active = versions.requireActive();
    return new Data<>(
        object()
            .set("current", describe(active))
            .set("next", versions.next().map(this::describe).orElse(null)));
  }

  private static ObjectNode invalid(List<String> errors) {
    return object().put("valid", false).putPOJO("errors", errors);
  }

  private ObjectNode describe(StoredPlan stored) {
    return object()
        .put("slot_name", deployments.label(stored.version()))
        .put("content", stored.content())
        .setAll(describe(deployments.plan(stored), surveys.of(stored)));
  }

  private static ObjectNode describe(SyncPlan plan, SourceSurvey survey) {
    ObjectNode description = object().put("valid", true);
    ArrayNode definitions = description.putArray("bucket_definitions");
    for (SyncStream stream : plan.streams()) {
      boolean isBucketDefinition = stream.errorsFailRequest();
      if (isBucketDefinition) {
        definitions.addObject().put("name", stream.name()).put("type", "SYNC_RULE");
      } else {
        definitions.add("stream " + stream.name());
      }
    }
    addSourceTables(survey, description.putArray("source_tables"));
    addClientTables(plan, description.putObject("data_tables"));
    return description;
  }

  private static void addSourceTables(SourceSurvey survey, ArrayNode entries) {
    for (TablePattern pattern : survey.patterns()) {
      ObjectNode entry =
          entries
              .addObject()
              .put("schema", pattern.schema())
              .put("pattern", pattern.name())
              .put("wildcard", pattern.hasWildcard());
      List<TableReport> reports = survey.reports(pattern);
      if (pattern.hasWildcard()) {
        entry.putPOJO("tables", reports);
      } else {
        entry.putPOJO("table", reports.getFirst());
      }
    }
  }

  /** Only the names mean anything. PowerSync gives the same placeholder for a stream's query. */
  private static void addClientTables(SyncPlan plan, ObjectNode tables) {
    plan.families().stream()
        .flatMap(family -> family.members().stream())
        .flatMap(member -> clientTable(member).stream())
        .forEach(name -> tables.withArrayProperty(name).addObject().put("query", "SELECT 1"));
  }

  /** Empty if the name depends on which table a wildcard matches. */
  private static Optional<String> clientTable(RowProjection member) {
    if (member.payload() instanceof ClientRow row && row.table() != null) {
      return Optional.of(row.table());
    }
    return Optional.of(member.table().name()).filter(name -> !name.endsWith("%"));
  }

  private static ObjectNode object() {
    return JsonMapper.shared().createObjectNode();
  }
}

package dev.sluice.plan.compiler;

import dev.sluice.plan.EventDefinition;
import dev.sluice.plan.EventSql;
import dev.sluice.plan.RowProjection;
import dev.sluice.plan.TablePattern;
import dev.sluice.plan.WriteCheckpointEvents;
import dev.sluice.sql.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compiles {@code event_definitions}. In every edition, payloads follow edition 3's rules. */
final class EventCompiler {
  private final Context context;
  private final List<EventDefinition> events = new ArrayList<>();
  private final List<EventSql.Definition> written = new ArrayList<>();

  EventCompiler(Context context) {
    this.context = context;
  }

  static List<EventDefinition> compile(EventSql stored) {
    var diagnostics = new Diagnostics("");
    var compiler =
        new EventCompiler(
            new Context(
                stored.options(), diagnostics, new Budget(), new SchemaChecks(null, diagnostics)));
    for (EventSql.Definition event : stored.definitions()) {
      compiler.add(event.name(), event.payloads().stream().map(SqlText::of).toList());
      if (diagnostics.errorCount() > 0) {
        throw new IllegalArgumentException(
            "The stored SQL of the event %s does not compile: %s Deploy the sync config again."
                .formatted(event.name(), diagnostics.all().getFirst().message()));
      }
    }
    return compiler.events;
  }

  void add(YamlNode.Entry event) {
    YamlFields fields = event.value().fields("payloads");
    if (event.value().isMap() && !fields.has("payloads")) {
      event.key().error("An event needs `payloads`, a list of queries.");
    }
    add(event.name(), fields.sqlList("payloads"));
  }

  private void add(String name, List<SqlText> queries) {
    var payloads = new LinkedHashMap<TablePattern, RowProjection>();
    for (SqlText sql : queries) {
      // Putting them in order compares each with every other.
      context.budget().spend(payloads.size() / 16, sql.span());
      context
          .diagnostics()
          .attempt(() ->
              RowQuery.analyze(sql, new Query(context, Dialect.EVENT), NamedSubqueries.none())
                  .ifPresent(rows -> addPayload(name, rows, payloads)));
    }
    events.add(new EventDefinition(name, List.copyOf(payloads.values())));
    written.add(new EventSql.Definition(name, queries.stream().map(SqlText::sql).toList()));
  }

  private void addPayload(String event, RowQuery rows, Map<TablePattern, RowProjection> payloads) {
    // With one table and no request, the whole condition is one test and so one branch.
    Branch branch = rows.branches().getFirst();
    RowProjection payload = rows.project(new Side(branch, rows.primary(), true), List.of());
    List<String> missing =
        WriteCheckpointEvents.include(event)
            ? WriteCheckpointEvents.missingFields(
                payload, column -> context.schema().lacksColumn(payload.table(), column))
            : List.of();
    if (!missing.isEmpty()) {
      rows.query()
          .error(
              rows.span(),
              "The event %s gives write checkpoints, but this payload has no %s. Select it, with AS if the column has another name."
                  .formatted(event, String.join(" and no ", missing)));
    }
    if (payloads.putIfAbsent(payload.table(), payload) != null) {
      rows.query()
          .error(
              rows.span(),
              "This event already has a query for "
                  + payload.table().describe()
                  + ". Join their filters with OR, or define another event.");
    }
  }

  List<EventDefinition> events() {
    return events;
  }

  EventSql sql() {
    return new EventSql(context.options(), written);
  }
}

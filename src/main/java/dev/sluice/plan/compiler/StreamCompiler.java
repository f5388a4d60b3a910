package dev.sluice.plan.compiler;

import dev.sluice.plan.Querier;
import dev.sluice.plan.RowProjection;
import dev.sluice.plan.SyncStream;
import dev.sluice.sql.Expr;
import dev.sluice.sql.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compiles one entry of {@code streams}. */
final class StreamCompiler {
  private static final int MAX_FAMILIES = 100;

  private final Context context;
  private final PlanBuilder plan;
  private final Dialect dialect;
  private final YamlNode.Entry stream;
  private final YamlFields fields;
  private final boolean autoSubscribe;
  private final boolean acceptsClientControl;
  private final Map<Route, List<RowProjection>> rowsByRoute = new LinkedHashMap<>();

  StreamCompiler(YamlNode.Entry stream, Dialect dialect, Context context, PlanBuilder plan) {
    this.context = context;
    this.plan = plan;
    this.dialect = dialect;
    this.stream = stream;
    fields =
        stream
            .value()
            .fields(
                "query", "queries", "with", "auto_subscribe", "priority", ClientControl.ACCEPT_KEY);
    autoSubscribe = fields.flag("auto_subscribe", false);
    acceptsClientControl = fields.flag(ClientControl.ACCEPT_KEY, false);
  }

  void compile(NamedSubqueries global) {
    Diagnostics diagnostics = context.diagnostics();
    checkKeys();
    NamedSubqueries subqueries = global.with(fields.entries("with"), context);
    var queries = new ArrayList<>(fields.sqlList("queries"));
    fields.get("query").flatMap(YamlNode::sql).ifPresent(queries::add);
    int errorsBefore = diagnostics.errorCount();
    for (SqlText sql : queries) {
      diagnostics.attempt(() ->
          RowQuery.analyze(sql, new Query(context, dialect), subqueries).ifPresent(this::add));
    }
    if (diagnostics.errorCount() == errorsBefore) {
      subqueries.warnOfUnused();
    }
    int priority = fields.priority();
    var queriers = new ArrayList<Querier>();
    rowsByRoute.forEach((route, rows) ->
        queriers.add(
            route.to(plan.sharedFamily(stream.name() + "|" + queriers.size(), rows), priority)));
    if (dialect == Dialect.STREAM_3
        && queriers.stream().map(Querier::family).distinct().count() > MAX_FAMILIES) {
      stream
          .key()
          .error(
              "This stream needs more than the limit of "
                  + MAX_FAMILIES
                  + " kinds of bucket. Split it, or let its queries filter alike.");
    }
    plan.add(new SyncStream(stream.name(), autoSubscribe, false, queriers));
  }

  private void checkKeys() {
    if (stream.value().isMap() && fields.has("query") == fields.has("queries")) {
      stream.key().error("A stream needs either `query` or `queries`, and not both.");
    }
    if (dialect == Dialect.STREAM_2) {
      fields.refuseBeforeEdition3("queries");
      fields.refuseBeforeEdition3("with");
    }
  }

  /** Where its SQL is introduced. */
  YamlNode queryKey() {
    return fields.entry("query").or(() -> fields.entry("queries")).orElse(stream).key();
  }

  private void add(RowQuery rows) {
    for (Branch branch : rows.branches()) {
      JoinPlanner.Planned planned = JoinPlanner.forRows(rows, branch, plan);
      rowsByRoute
          .computeIfAbsent(planned.route(), _ -> new ArrayList<>())
          .add(plan.ranked(planned.rows(), rows.span(), context));
      if (dialect == Dialect.STREAM_3 && !acceptsClientControl) {
        ClientControl.checkStream(branch, rows.primary());
      }
    }
    if (dialect == Dialect.STREAM_2 && autoSubscribe) {
      rows.query()
          .untrustedCalls
          .forEach((call, span) -> {
            if (call.contains(Expr.RequestData.SUBSCRIPTION::equals)) {
              rows.query()
                  .warn(
                      span,
                      "The automatic subscription has no parameters, so for it this is empty.");
            }
          });
    }
  }
}

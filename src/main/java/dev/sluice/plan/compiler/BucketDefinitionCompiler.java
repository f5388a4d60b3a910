package dev.sluice.plan.compiler;

import dev.sluice.plan.Querier;
import dev.sluice.plan.RowProjection;
import dev.sluice.plan.SyncStream;
import dev.sluice.sql.Expr;
import dev.sluice.sql.SqlException;
import dev.sluice.sql.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compiles one entry of {@code bucket_definitions}: a default stream with a single family. */
final class BucketDefinitionCompiler {
  private final Context context;
  private final PlanBuilder plan;
  private final YamlNode.Entry definition;
  private final YamlFields fields;
  private final int priority;
  private final boolean acceptsClientControl;
  private final Map<Route, Integer> priorities = new LinkedHashMap<>();

  /** Set by the first parameter query that has no errors. */
  private @Nullable List<String> parameterNames;

  BucketDefinitionCompiler(YamlNode.Entry definition, Context context, PlanBuilder plan) {
    this.context = context;
    this.plan = plan;
    this.definition = definition;
    fields = definition.value().fields("parameters", "data", "priority", ClientControl.ACCEPT_KEY);
    priority = fields.priority();
    acceptsClientControl = fields.flag(ClientControl.ACCEPT_KEY, false);
  }

  void compile() {
    Diagnostics diagnostics = context.diagnostics();
    if (definition.value().isMap() && !fields.has("data")) {
      definition.key().error("A bucket definition needs `data`, a list of queries.");
    }
    for (SqlText sql : parameterQueries()) {
      diagnostics.attempt(() -> ParameterQuery.analyze(sql, context).ifPresent(this::add));
    }
    var members = new ArrayList<RowProjection>();
    for (SqlText sql : fields.sqlList("data")) {
      diagnostics.attempt(() ->
          BucketDataQuery.compile(sql, parameterNames, context)
              .forEach(rows -> members.add(plan.ranked(rows, sql.span(), context))));
    }
    int family = plan.family(definition.name(), members);
    var queriers = new ArrayList<Querier>();
    priorities.forEach((route, urgency) -> queriers.add(route.to(family, urgency)));
    plan.add(new SyncStream(definition.name(), true, true, queriers));
  }

  private List<SqlText> parameterQueries() {
    YamlNode parameters = fields.get("parameters").orElse(null);
    if (parameters == null) {
      return List.of(SqlText.of("SELECT"));
    }
    if (!parameters.isList()) {
      return parameters.sql().stream().toList();
    }
    List<SqlText> queries = parameters.sqlList();
    if (queries.isEmpty()) {
      parameters.error(
          "`parameters` needs a query. Leave the key out to give everyone the same bucket.");
    }
    return queries;
  }

  private void add(ParameterQuery parameters) {
    Map<String, Expr> selected = parameters.selected();
    if (parameterNames == null) {
      parameterNames = List.copyOf(selected.keySet());
    }
    if (!selected.keySet().equals(Set.copyOf(parameterNames))) {
      throw new SqlException(
          parameters.span(),
          "Every parameter query must select the same names. The first selects %s, and this one %s."
              .formatted(parameterNames, selected.keySet()));
    }
    if (parameters.priority() != null && fields.has("priority")) {
      throw new SqlException(
          parameters.span(), "The priority is set by both `priority` and `_priority`. Remove one.");
    }
    List<Expr> key =
        parameterNames.stream().map(name -> Objects.requireNonNull(selected.get(name))).toList();
    for (Branch branch : parameters.branches()) {
      priorities.merge(
          JoinPlanner.forParameters(key, branch, plan),
          Objects.requireNonNullElse(parameters.priority(), priority),
          Math::min);
      if (!acceptsClientControl) {
        ClientControl.checkParameters(branch, key);
      }
    }
  }
}

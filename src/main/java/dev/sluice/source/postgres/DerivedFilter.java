package dev.sluice.source.postgres;

import static dev.sluice.source.postgres.Conditions.FALSE;
import static dev.sluice.source.postgres.Conditions.TRUE;

import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Json;
import dev.sluice.sql.NumericOperands;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Scope;
import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Translates row filters into a Postgres condition that may be too wide but is never too narrow.
 *
 * <p>Each step answers: what must be true in Postgres if the evaluator finds this expression true
 * (or: false)? Plain {@code true} is always a right answer. NOT swaps the question instead of
 * negating an answer, which would turn too wide into too narrow.
 */
final class DerivedFilter {
  private final LockedTable table;

  private DerivedFilter(LockedTable table) {
    this.table = table;
  }

  static String of(LockedTable table, List<Expr> rowFilters) {
    if (rowFilters.contains(Expr.Literal.TRUE)) {
      return TRUE;
    }
    var derived = new DerivedFilter(table);
    var numerics =
        new NumericOperands(name ->
            derived.column(new Expr.Column(0, name)).filter(FilterColumn::isNumeric).isPresent());
    return Conditions.or(
        derived.whenEach(true, rowFilters.stream().map(numerics::inCondition).toList()));
  }

  private List<String> whenEach(boolean truth, List<Expr> expressions) {
    return expressions.stream().map(expr -> when(truth, expr)).toList();
  }

  private String when(boolean truth, Expr expr) {
    List<Expr> variables = variablesOf(expr);
    if (variables.isEmpty()) {
      return is(truth, expr) ? TRUE : FALSE;
    }
    Optional<FilterColumn> only =
        variables.size() == 1 ? column(variables.getFirst()) : Optional.empty();
    if (only.isPresent() && only.get().hasFewValues()) {
      return only.get()
          .whereValue(value ->
              is(
                  truth,
                  expr.replaceLeaves(
                      leaf -> leaf instanceof Expr.Column ? new Expr.Literal(value) : leaf)));
    }
    if (expr instanceof Expr.Call call) {
      return whenCall(truth, call.operator(), call.arguments());
    }
    return ofColumn(expr, column -> column.hasTruth(truth));
  }

  private String whenCall(boolean truth, Operator operator, List<Expr> arguments) {
    Expr first = arguments.getFirst();
    return switch (operator) {
      case AND -> all(truth, whenEach(truth, arguments));
      case OR -> all(!truth, whenEach(truth, arguments));
      case NOT -> when(!truth, first);
      case EXACT -> when(truth, first);
      case IS_TRUE -> truth ? when(true, first) : TRUE;
      case IS_FALSE -> truth ? when(false, first) : TRUE;
      case IS_NULL -> ofColumn(first, column -> truth ? column.isNull() : column.isNotNull());
      case EQUAL -> compare(truth, first, Comparison.EQUAL, arguments.get(1));
      case NOT_EQUAL -> compare(truth, first, Comparison.NOT_EQUAL, arguments.get(1));
      case LESS -> compare(truth, first, Comparison.LESS, arguments.get(1));
      case LESS_OR_EQUAL -> compare(truth, first, Comparison.AT_MOST, arguments.get(1));
      case BETWEEN ->
          all(
              truth,
              List.of(
                  compare(truth, first, Comparison.AT_LEAST, arguments.get(1)),
                  compare(truth, first, Comparison.AT_MOST, arguments.get(2))));
      case IN_LIST -> among(truth, first, constants(arguments.subList(1, arguments.size())));
      case IN_JSON, IN_JSON_ARRAY -> among(truth, first, entries(arguments.get(1)));
      default -> TRUE;
    };
  }

  private static String all(boolean isEachNeeded, List<String> conditions) {
    return isEachNeeded ? Conditions.and(conditions) : Conditions.or(conditions);
  }

  private String compare(boolean truth, Expr left, Comparison comparison, Expr right) {
    if (column(right).isPresent() && column(left).isEmpty()) {
      return compare(truth, right, comparison.mirrored(), left);
    }
    return constants(List.of(right))
        .map(value ->
            ofColumn(
                left,
                column ->
                    column.compares(truth ? comparison : comparison.negated(), value.getFirst())))
        .orElse(TRUE);
  }

  private String among(boolean truth, Expr subject, Optional<List<Value>> items) {
    return items
        .map(values ->
            ofColumn(subject, column -> truth ? column.isOneOf(values) : column.isNoneOf(values)))
        .orElse(TRUE);
  }

  private String ofColumn(Expr expr, Function<FilterColumn, String> condition) {
    return column(expr).map(condition).orElse(TRUE);
  }

  private Optional<FilterColumn> column(Expr expr) {
    return Optional.ofNullable(
            expr.operandsOf(Operator.EXACT).getFirst() instanceof Expr.Column column
                ? table.columns().get(column.name())
                : null)
        .map(LockedTable.Column::filter);
  }

  private static List<Expr> variablesOf(Expr expr) {
    return expr.nodes().stream()
        .filter(node -> !(node instanceof Expr.Call || node instanceof Expr.Literal))
        .distinct()
        .toList();
  }

  /** A constant that fails counts as a match, so that the evaluator gets the row and reports it. */
  private static boolean is(boolean truth, Expr constant) {
    try {
      return (truth ? constant : Expr.call(Operator.NOT, constant)).holds(Scope.NONE);
    } catch (EvaluationException _) {
      return true;
    }
  }

  private static Optional<List<Value>> constants(List<Expr> expressions) {
    List<Value> values = new ArrayList<>();
    for (Expr expr : expressions) {
      if (!variablesOf(expr).isEmpty()) {
        return Optional.empty();
      }
      try {
        values.add(expr.evaluate(Scope.NONE));
      } catch (EvaluationException _) {
        return Optional.empty();
      }
    }
    return Optional.of(values);
  }

  private static Optional<List<Value>> entries(Expr document) {
    try {
      return constants(List.of(document))
          .map(value -> Json.each(value.getFirst()).stream().map(Json.Entry::value).toList());
    } catch (EvaluationException _) {
      return Optional.empty();
    }
  }
}

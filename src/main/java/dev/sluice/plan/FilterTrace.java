package dev.sluice.plan;

import static dev.sluice.plan.Check.code;
import static java.util.stream.Collectors.joining;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Says which terms of a selection's filter hold, and for what values. */
record FilterTrace(Selection selection, Function<Expr, Value> evaluate, Predicate<Expr> holds) {
  List<Check> checks() {
    return selection.filter().operandsOf(Operator.AND).stream()
        .filter(term -> !term.equals(Expr.Literal.TRUE))
        .map(this::check)
        .toList();
  }

  private Check check(Expr term) {
    boolean met = holds.test(term);
    return Check.of(
        met,
        "The condition %s %s%s."
            .formatted(
                code(text().of(term)), met ? "holds" : "does not hold", inputsOf(List.of(term))));
  }

  /** A clause that gives the value of each column or parameter that these expressions read. */
  String inputsOf(List<Expr> expressions) {
    Set<Expr> inputs = new LinkedHashSet<>();
    expressions.forEach(expr -> collectInputs(expr, inputs));
    return inputs.isEmpty()
        ? ""
        : inputs.stream()
            .map(
                input -> code(text().of(input)) + " is " + code(ExprText.of(evaluate.apply(input))))
            .collect(joining(" and ", ": ", ""));
  }

  /** Why a selection that passed its filter gave no tuple of these. */
  String whyNoTuple(List<Expr> tuple) {
    List<Expr> read = new ArrayList<>(tuple);
    selection.expansions().forEach(expansion -> read.add(expansion.document()));
    return "%s has no value to match%s."
        .formatted(code(text().of(tuple.isEmpty() ? read : tuple)), inputsOf(read));
  }

  ExprText text() {
    return new ExprText(selection);
  }

  private static void collectInputs(Expr expr, Set<Expr> inputs) {
    boolean readsEntry = expr.contains(Expr.Slot.class::isInstance);
    if (expr instanceof Expr.Call call && (readsEntry || !ExprText.isParameter(expr))) {
      call.arguments().forEach(argument -> collectInputs(argument, inputs));
    } else if (!readsEntry && !(expr instanceof Expr.Literal)) {
      inputs.add(expr);
    }
  }
}

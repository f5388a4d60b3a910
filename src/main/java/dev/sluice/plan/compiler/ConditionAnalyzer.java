package dev.sluice.plan.compiler;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Span;
import dev.sluice.sql.SqlException;
import dev.sluice.sql.Syntax;
import java.util.ArrayList;
import java.util.List;

/** Sorts what WHERE and ON say into tests of one origin and links between two. */
final class ConditionAnalyzer {
  private final Query query;
  private final Names names;
  private final ExpressionAnalyzer expressions;

  /** A value that ranges over the rows of a subquery or the elements of an array. */
  private record Range(Expr value, Condition condition) {}

  ConditionAnalyzer(Query query, Names names) {
    this.query = query;
    this.names = names;
    this.expressions = new ExpressionAnalyzer(query, names);
  }

  Condition analyze(Syntax syntax, boolean negated) {
    return query.nested(
        syntax.span(),
        () ->
            switch (syntax) {
              case Syntax.In in -> in(in, negated != in.negated());
              case Syntax.Operation operation -> operation(operation, negated);
              default -> test(expressions.analyze(syntax), negated, syntax.span());
            });
  }

  private Condition operation(Syntax.Operation operation, boolean negated) {
    Operator operator = operation.operator();
    List<Syntax> operands = operation.operands();
    Span span = operation.span();
    if (operator == Operator.NOT) {
      return analyze(operands.getFirst(), !negated);
    }
    if (operator == Operator.AND || operator == Operator.OR) {
      var parts = new ArrayList<Condition>();
      for (Syntax operand : operands) {
        parts.add(analyze(operand, negated));
      }
      return (operator == Operator.AND) != negated
          ? Condition.allOf(parts)
          : Condition.anyOf(parts, span);
    }
    if (operator == (negated ? Operator.NOT_EQUAL : Operator.EQUAL)) {
      return equality(
          expressions.analyze(operands.get(0)), expressions.analyze(operands.get(1)), span);
    }
    if (operator == Operator.OVERLAPS && !negated) {
      return overlap(operands.get(0), operands.get(1), span);
    }
    return test(expressions.analyze(operation), negated, span);
  }

  private Condition in(Syntax.In in, boolean negated) {
    Expr subject = expressions.analyze(in.subject());
    if (isSubquery(in.collection())) {
      Range rows = range(in.collection());
      if (negated) {
        query.error(
            in.span(),
            "A subquery cannot be negated: rows are found by the values they match. Keep a column that says the same, and filter on that.");
      }
      return match(new Range(subject, Condition.allOf(List.of())), rows, in.span());
    }
    Expr array = expressions.array(in.collection());
    if (negated || haveOneOrigin(subject, array)) {
      return test(expressions.membership(subject, array, negated, in.span()), false, in.span());
    }
    return match(
        new Range(subject, Condition.allOf(List.of())),
        elements(array, in.collection().span()),
        in.span());
  }

  private Condition overlap(Syntax left, Syntax right, Span span) {
    if (isSubquery(left) || isSubquery(right)) {
      return match(range(left), range(right), span);
    }
    Expr leftArray = expressions.array(left);
    Expr rightArray = expressions.array(right);
    if (haveOneOrigin(leftArray, rightArray)) {
      return test(Expr.call(Operator.OVERLAPS, leftArray, rightArray), false, span);
    }
    if (!query.dialect.isStream()) {
      throw new SqlException(
          span, query.dialect.subject + " cannot match parameters with &&. Use IN, or a stream.");
    }
    return match(elements(leftArray, left.span()), elements(rightArray, right.span()), span);
  }

  private Condition match(Range left, Range right, Span span) {
    return new Condition.All(
        List.of(left.condition(), right.condition(), equality(left.value(), right.value(), span)));
  }

  private boolean isSubquery(Syntax syntax) {
    return syntax instanceof Syntax.Subquery
        || (syntax instanceof Syntax.Name name
            && name.qualifier() == null
            && names.isSubquery(name.name()));
  }

  private Range range(Syntax syntax) {
    if (!isSubquery(syntax)) {
      return elements(expressions.array(syntax), syntax.span());
    }
    var selects = new SelectAnalyzer(query);
    Names.Derived rows =
        syntax instanceof Syntax.Subquery subquery
            ? selects.collection(subquery, names)
            : selects.named(((Syntax.Name) syntax).name(), names);
    if (rows.columns().size() != 1) {
      throw new SqlException(syntax.span(), "This subquery must select exactly one column.");
    }
    return new Range(rows.columns().values().iterator().next(), rows.condition());
  }

  private Range elements(Expr array, Span span) {
    int origin = originOf(array);
    Expr document = array;
    if (query.dialect.isLegacy()) {
      boolean lenient = query.dialect == Dialect.BUCKET_PARAMETERS && origin == Sources.REQUEST;
      document = Expr.call(lenient ? Operator.ARRAY_OR_NULL : Operator.ARRAY_OR_ERROR, array);
    }
    int source = new SelectAnalyzer(query).addJsonEach(document, origin, span);
    return new Range(new Expr.Column(source, "value"), new Condition.Uses(source));
  }

  private Condition equality(Expr left, Expr right, Span span) {
    new ComparisonChecks(query, span).check(Operator.EQUAL, List.of(left, right));
    if (haveOneOrigin(left, right)
        || originOf(left) == Sources.MIXED
        || originOf(right) == Sources.MIXED) {
      return test(Expr.call(Operator.EQUAL, left, right), false, span);
    }
    return new Condition.Link(left, right, span);
  }

  private Condition test(Expr expr, boolean negated, Span span) {
    int origin = originOf(expr);
    if (query.dialect == Dialect.BUCKET_DATA
        && (origin == Sources.REQUEST || origin == Sources.MIXED)) {
      if (expr instanceof Expr.Column && !negated) {
        return new Condition.Link(expr, Expr.Literal.TRUE, span);
      }
      query.error(span, BucketDataQuery.MISUSED_PARAMETER);
    } else if (origin == Sources.MIXED) {
      query.error(
          span,
          "A row can be tied to request data, or to another table, only by `=`, IN or &&, with one of them on each side. The match cannot be negated or used inside another expression.");
    }
    return new Condition.Test(negated ? Expr.call(Operator.NOT, expr) : expr, origin, span);
  }

  private boolean haveOneOrigin(Expr left, Expr right) {
    return Sources.combine(originOf(left), originOf(right)) != Sources.MIXED;
  }

  /** A data query has no request to test, so there a constant counts as a value of the row. */
  private int originOf(Expr expr) {
    int origin = query.sources.originOf(expr);
    return origin == Sources.CONSTANT && query.dialect == Dialect.BUCKET_DATA
        ? BucketDataQuery.TABLE
        : origin;
  }
}

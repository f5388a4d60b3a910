package dev.sluice.sql;

import dev.sluice.sql.Expr.Call;
import dev.sluice.sql.Expr.Literal;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Rewrites expressions so that numeric columns, whose values are text, are compared as exact
 * numbers. Only what leads to a comparison, a truth test or a key becomes a {@link Value.Numeric},
 * so a selected value keeps its type. An expression that needs none comes back equal.
 *
 * @param isNumeric by column name
 */
public record NumericOperands(Predicate<String> isNumeric) {

  /** For an expression that is tested for truth, or matched as a key. */
  public Expr inCondition(Expr expr) {
    return rewrite(expr, mayBeNumeric(expr));
  }

  /** For an expression whose value goes elsewhere. */
  public Expr inValue(Expr expr) {
    return rewrite(expr, false);
  }

  /** Whether an expression has been rewritten to read a column as a number. */
  public static boolean occurIn(Expr expr) {
    return expr.contains(node -> node instanceof Call call && call.operator() == Operator.EXACT);
  }

  private Expr rewrite(Expr expr, boolean isExact) {
    Expr constant = isExact ? exactConstant(expr) : expr;
    if (!(constant instanceof Call(Operator operator, List<Expr> operands))) {
      return isExact && mayBeNumeric(constant) ? Expr.call(Operator.EXACT, constant) : constant;
    }
    IntPredicate isCompared = i -> isCompared(operator, i, operands.size());
    boolean comparesNumbers =
        comparesNumbers(
            IntStream.range(0, operands.size())
                .filter(isCompared)
                .mapToObj(operands::get)
                .toList());
    if (operator == Operator.NULLIF && comparesNumbers) {
      // Its first operand is both compared and returned.
      Expr isEqual = new Call(Operator.EQUAL, operands);
      return rewrite(Expr.call(Operator.IIF, isEqual, Literal.NULL, operands.getFirst()), isExact);
    }
    List<Expr> rewritten = new ArrayList<>();
    for (int i = 0; i < operands.size(); i++) {
      Expr operand = operands.get(i);
      rewritten.add(
          isTested(operator, i, operands.size())
              ? inCondition(operand)
              : rewrite(
                  operand,
                  (comparesNumbers && isCompared.test(i))
                      || (isExact && givesResult(operator, i, operands.size()))));
    }
    return new Call(operator, rewritten);
  }

  /** The parser leaves a number that a real would round as a cast of its digits. */
  private static Expr exactConstant(Expr expr) {
    if (expr instanceof Literal(Value.Real real)) {
      return new Literal(new Value.Numeric(Decimals.exact(real), null));
    }
    BigDecimal written =
        expr instanceof Call(Operator operator, List<Expr> operands)
                && operator == Operator.TO_NUMERIC
                && operands.getFirst() instanceof Literal(Value.Text digits)
            ? Decimals.parse(digits.toString())
            : null;
    return written == null ? expr : new Literal(new Value.Numeric(Decimals.of(written), null));
  }

  private boolean comparesNumbers(List<Expr> operands) {
    return operands.stream().filter(NumericOperands::mayBeNumber).count() > 1
        && operands.stream().anyMatch(this::mayBeNumeric);
  }

  private static boolean mayBeNumber(Expr expr) {
    return !(expr instanceof Literal(Value value)) || Casts.isNumber(value);
  }

  private boolean mayBeNumeric(Expr expr) {
    if (expr instanceof Call(Operator operator, List<Expr> operands)) {
      return IntStream.range(0, operands.size())
          .anyMatch(
              i -> givesResult(operator, i, operands.size()) && mayBeNumeric(operands.get(i)));
    }
    return expr instanceof Expr.Column column && isNumeric.test(column.name());
  }

  private static boolean isCompared(Operator operator, int operand, int count) {
    return switch (operator) {
      case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, BETWEEN, IS, IN_LIST, NULLIF -> true;
      case CASE_OF -> !givesResult(operator, operand, count);
      default -> false;
    };
  }

  /** Whether the operand's truth decides, or its being in an array. */
  private static boolean isTested(Operator operator, int operand, int count) {
    return switch (operator) {
      case AND, OR, NOT, IS_TRUE, IS_FALSE -> true;
      case IN_JSON, IN_JSON_ARRAY -> operand == 0;
      case CASE, IIF -> !givesResult(operator, operand, count);
      default -> false;
    };
  }

  /** Whether the result is numeric if the operand is. */
  private static boolean givesResult(Operator operator, int operand, int count) {
    return switch (operator) {
      case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, ABS, COALESCE, IFNULL, KEEP_NULL -> true;
      case NULLIF -> operand == 0;
      case CASE, IIF -> operand % 2 == 1 || operand == count - 1;
      case CASE_OF -> (operand > 0 && operand % 2 == 0) || operand == count - 1;
      default -> false;
    };
  }
}

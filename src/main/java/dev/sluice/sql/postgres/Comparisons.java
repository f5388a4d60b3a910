package dev.sluice.sql.postgres;

import dev.sluice.sql.Casts;
import dev.sluice.sql.Comparison;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Value;
import dev.sluice.sql.postgres.TypedColumn.Collation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lowers Postgres's comparisons to the evaluator's own, over {@link SortKeys}. */
final class Comparisons {
  private static final Set<String> ORDERING = Set.of("<", "<=", ">", ">=");
  private static final Set<String> PATTERN = Set.of("~~", "~~*", "!~~", "!~~*");
  private static final Set<String> SET = Set.of("@>", "<@", "&&");

  private record Sides(Expr left, Expr right) {}

  private final Collations collations;
  private final boolean postgresOnly;

  Comparisons(Collations collations, boolean postgresOnly) {
    this.collations = collations;
    this.postgresOnly = postgresOnly;
  }

  static boolean knows(String operator) {
    return operator.equals("=")
        || operator.equals("<>")
        || ORDERING.contains(operator)
        || PATTERN.contains(operator)
        || SET.contains(operator);
  }

  Expr compare(String operator, Term left, Term right) {
    Sides sides = sides(operator, left, right, false);
    return lower(operator, sides.left, sides.right);
  }

  Expr notDistinct(Term left, Term right) {
    Sides sides = sides("=", left, right, false);
    return Term.call(Operator.IS, sides.left, sides.right);
  }

  Expr between(List<Term> terms, boolean symmetric) {
    Expr forward = between(terms.get(0), terms.get(1), terms.get(2));
    return symmetric
        ? junction(Operator.OR, List.of(forward, between(terms.get(0), terms.get(2), terms.get(1))))
        : forward;
  }

  private Expr between(Term subject, Term low, Term high) {
    Sides above = sides(">=", subject, low, false);
    Sides below = sides("<=", subject, high, false);
    return above.left.equals(below.left)
        ? Term.call(Operator.BETWEEN, above.left, above.right, below.right)
        : junction(
            Operator.AND,
            List.of(lower(">=", above.left, above.right), lower("<=", below.left, below.right)));
  }

  /** Two or more constants take a type in common with the subject, as the other items do not. */
  Expr in(Term subject, List<Term> items) {
    var together = new ArrayList<>(List.of(subject));
    items.stream().filter(Term::isConstant).forEach(together::add);
    Term common = together.size() > 2 ? Conversions.common(together) : null;
    if (common == null || common.isArray()) {
      return junction(
          Operator.OR, items.stream().map(item -> compare("=", subject, item)).toList());
    }
    var arms = new ArrayList<Expr>();
    var constants = new ArrayList<Value>();
    for (Term item : items) {
      if (item.isConstant()) {
        constants.add(
            ((Expr.Literal) Conversions.implicit(item, common.type(), false).expr()).value());
      } else {
        arms.add(compare("=", subject, item));
      }
    }
    var list = new Term(common.type(), true, new Expr.Literal(Value.Array.of(constants)), null);
    arms.add(quantified("=", false, subject, list));
    return junction(Operator.OR, arms);
  }

  /** {@code subject operator ANY (array)}, or ALL. */
  Expr quantified(String operator, boolean all, Term subject, Term array) {
    if (!knows(operator)
        || SET.contains(operator)
        || subject.isArray()
        || !(array.isArray() || array.type() == Type.UNKNOWN)) {
      throw new Refusal("ANY and ALL need a single value, a comparison and an array.");
    }
    Sides sides = sides(operator, subject, array, true);
    if (operator.equals(all ? "<>" : "=")) {
      Expr member = member(sides.left, sides.right);
      return all ? Term.call(Operator.NOT, member) : member;
    }
    Value.Routine each =
        Term.routine(
            operator + (all ? " all" : " any"),
            false,
            values -> quantify(operator, all, values[0], values[1]));
    return Term.call(Operator.APPLY, new Expr.Literal(each), sides.left, sides.right);
  }

  private static Expr member(Expr subject, Expr array) {
    if (!(array instanceof Expr.Literal(Value.Array constant))) {
      return Term.call(Operator.IN_ARRAY, subject, array);
    }
    var operands = new ArrayList<>(List.of(subject));
    constant.elements().forEach(element -> operands.add(new Expr.Literal(element)));
    return operands.size() == 1
        ? new Expr.Literal(Casts.of(false))
        : Term.call(Operator.IN_LIST, operands);
  }

  private static Value quantify(String operator, boolean all, Value subject, Value collection) {
    if (!(collection instanceof Value.Array array)) {
      return Value.NULL;
    }
    Value result = Casts.of(all);
    for (Value element : array.elements()) {
      Value one =
          ((Expr.Literal) lower(operator, new Expr.Literal(subject), new Expr.Literal(element)))
              .value();
      if (one.equals(Casts.of(!all))) {
        return one;
      }
      result = one instanceof Value.Null ? one : result;
    }
    return result;
  }

  /** {@code greatest} or {@code least} of terms of one type. Both skip NULLs. */
  Term extreme(String name, List<Term> terms) {
    Term first = terms.getFirst();
    requireComparable(first.type(), true, Term.collationOf(terms));
    int wanted = name.equals("greatest") ? 1 : -1;
    Type type = first.type();
    Function<Value[], Value> body =
        values -> {
          Value best = Value.NULL;
          for (Value value : values) {
            if (best instanceof Value.Null
                || (!(value instanceof Value.Null)
                    && wanted
                            * Comparison.compare(SortKeys.of(type, value), SortKeys.of(type, best))
                        > 0)) {
              best = value;
            }
          }
          return best;
        };
    return Term.result(type, first.isArray(), Term.routine(name + " " + type, false, body), terms);
  }

  static Expr junction(Operator junction, List<Expr> operands) {
    var neutral = new Expr.Literal(Casts.of(junction == Operator.AND));
    List<Expr> kept = operands.stream().filter(operand -> !operand.equals(neutral)).toList();
    return kept.isEmpty()
        ? neutral
        : kept.size() == 1 ? kept.getFirst() : Term.call(junction, kept);
  }

  /** Converts both operands as Postgres would. With {@code each}, the right is an array of them. */
  private Sides sides(String operator, Term left, Term right, boolean each) {
    List<Term> both = List.of(left, right);
    Collation collation = Term.collationOf(both);
    boolean arrays = left.isArray() || (right.isArray() && !each);
    if (arrays || SET.contains(operator)) {
      Type type = left.type() == Type.UNKNOWN ? right.type() : left.type();
      if (PATTERN.contains(operator)
          || type == Type.UNKNOWN
          || type.isOpaque()
          || both.stream()
              .anyMatch(side ->
                  side.type() != Type.UNKNOWN && !(side.isArray() && side.type() == type))) {
        throw Overloads.unsupported(operator, both);
      }
      requireComparable(type, ORDERING.contains(operator), collation);
      return new Sides(
          SortKeys.of(Conversions.implicit(left, type, true), type),
          SortKeys.of(Conversions.implicit(right, type, true), type));
    }
    List<Type> types =
        Overloads.operandTypes(PATTERN.contains(operator) ? "~~" : "=", left.type(), right.type());
    if (types.isEmpty()) {
      throw Overloads.unsupported(operator, both);
    }
    requireComparable(types.getFirst(), ORDERING.contains(operator), collation);
    Term a = Conversions.implicit(left, types.getFirst(), false);
    Term b = Conversions.implicit(right, types.getLast(), each);
    if (!PATTERN.contains(operator)) {
      return new Sides(SortKeys.of(a, b.type()), SortKeys.of(b, a.type()));
    }
    if (b.isConstant()) {
      b = b.map(Type.TEXT, "pattern", Texts::checkPattern);
    }
    return operator.endsWith("*")
        ? new Sides(
            collations.mapCase(a, false, collation).expr(),
            collations.mapCase(b, false, collation).expr())
        : new Sides(a.expr(), b.expr());
  }

  private void requireComparable(Type type, boolean ordered, @Nullable Collation collation) {
    if (type == Type.ENUM && !postgresOnly) {
      throw new Refusal(Conversions.ENUM_AS_TEXT);
    }
    collations.requireEquality(collation);
    if (ordered && type.isString()) {
      collations.requireOrder(collation);
    }
  }

  private static Expr lower(String operator, Expr left, Expr right) {
    return switch (operator) {
      case "=" -> Term.call(Operator.EQUAL, left, right);
      case "<>" -> Term.call(Operator.NOT_EQUAL, left, right);
      case "<" -> Term.call(Operator.LESS, left, right);
      case "<=" -> Term.call(Operator.LESS_OR_EQUAL, left, right);
      case ">" -> Term.call(Operator.LESS, right, left);
      case ">=" -> Term.call(Operator.LESS_OR_EQUAL, right, left);
      case "@>" -> Term.call(Operator.ARRAY_CONTAINS, left, right);
      case "<@" -> Term.call(Operator.ARRAY_CONTAINS, right, left);
      case "&&" -> Term.call(Operator.ARRAY_OVERLAPS, left, right);
      case "~~", "~~*" -> Term.call(Operator.LIKE, left, right);
      default -> Term.call(Operator.NOT, Term.call(Operator.LIKE, left, right));
    };
  }
}

package dev.sluice.sql.postgres;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Scope;
import dev.sluice.sql.Value;
import dev.sluice.sql.postgres.TypedColumn.Collation;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An expression with its Postgres type. Whatever has only constant operands is computed at once.
 *
 * @param type for an array, that of its elements
 * @param collation null for the database's, which gives way to a column's
 */
record Term(Type type, boolean isArray, Expr expr, @Nullable Collation collation) {

  Term {
    collation = type.isString() ? collation : null;
  }

  static Term constant(Type type, Value value) {
    return new Term(type, false, literal(value), null);
  }

  static Term bool(Expr expr) {
    return new Term(Type.BOOL, false, expr, null);
  }

  /** The result of a function, with the collation of its arguments. */
  static Term result(Type type, boolean isArray, Value.Routine routine, List<Term> arguments) {
    var operands = new ArrayList<Expr>(List.of(new Expr.Literal(routine)));
    arguments.forEach(argument -> operands.add(argument.expr));
    return new Term(type, isArray, call(Operator.APPLY, operands), collationOf(arguments));
  }

  /** Converts the value, or each element of an array. */
  Term map(Type target, String name, UnaryOperator<Value> conversion) {
    UnaryOperator<Value> whole =
        isArray ? array -> ArrayValues.map((Value.Array) array, conversion) : conversion;
    return convert(target, isArray, isArray ? name + "[]" : name, whole);
  }

  Term convert(Type target, boolean toArray, String name, UnaryOperator<Value> conversion) {
    Value.Routine routine = routine(name, true, values -> conversion.apply(values[0]));
    if (expr instanceof Expr.Literal(Value value)) {
      Value result =
          value instanceof Value.Null ? value : routine.body().apply(new Value[] {value});
      return new Term(target, toArray, literal(result), collation);
    }
    return result(target, toArray, routine, List.of(this));
  }

  boolean isConstant() {
    return expr instanceof Expr.Literal;
  }

  /** Its value, if it is a constant other than NULL. */
  @Nullable Value value() {
    return expr instanceof Expr.Literal(Value value) && !(value instanceof Value.Null)
        ? value
        : null;
  }

  String typeName() {
    return (type == Type.OTHER ? "an unsupported type" : type) + (isArray ? "[]" : "");
  }

  static @Nullable Collation collationOf(List<Term> terms) {
    Collation found = null;
    for (Term term : terms) {
      if (found == null || term.collation == Collation.NONDETERMINISTIC) {
        found = term.collation;
      } else if (term.collation != null
          && term.collation != found
          && found != Collation.NONDETERMINISTIC) {
        // Either of the two may be the one that applies.
        found = Collation.DETERMINISTIC;
      }
    }
    return found;
  }

  static Value.Routine routine(String name, boolean strict, Function<Value[], Value> body) {
    return new Value.Routine(
        name,
        strict,
        values -> {
          try {
            return body.apply(values);
          } catch (ArithmeticException | DateTimeException e) {
            throw Numbers.outOfRange();
          }
        });
  }

  static Expr call(Operator operator, Expr... operands) {
    return call(operator, List.of(operands));
  }

  static Expr call(Operator operator, List<Expr> operands) {
    for (Expr operand : operands) {
      if (!(operand instanceof Expr.Literal)) {
        return Expr.call(operator, operands);
      }
    }
    return literal(new Expr.Call(operator, operands).evaluate(Scope.NONE));
  }

  private static Expr literal(Value value) {
    checkSize(value);
    return new Expr.Literal(value);
  }

  private static void checkSize(Value value) {
    if (value instanceof Value.Decimal(var number)
        && Math.max(number.scale(), number.precision() - number.scale()) > WhereClause.MAX_DIGITS) {
      throw new Refusal(
          "A number has more than the limit of "
              + WhereClause.MAX_DIGITS
              + " digits before or after its point.");
    }
    if (value instanceof Value.Array array) {
      if (array.elements().size() > WhereClause.MAX_ITEMS) {
        throw new Refusal(
            "An array holds more than the limit of " + WhereClause.MAX_ITEMS + " items.");
      }
      array.elements().forEach(Term::checkSize);
    }
  }
}

package dev.sluice.sql;

import dev.sluice.sql.Value.Int;
import dev.sluice.sql.Value.Numeric;

/** Arithmetic. Integers stay integers until they overflow, and x / 0 is NULL. */
final class Arithmetic {
  private Arithmetic() {}

  static Value apply(Operator operator, Value leftOperand, Value rightOperand) {
    if (isExact(leftOperand, rightOperand)) {
      return Decimals.apply(operator, leftOperand, rightOperand);
    }
    Value left = Casts.toNumeric(leftOperand);
    Value right = Casts.toNumeric(rightOperand);
    if (operator == Operator.DIVIDE && !Casts.isTrue(right)) {
      return Value.NULL;
    }
    if (!(left instanceof Int a && right instanceof Int b)) {
      return onReals(operator, Casts.toReal(left), Casts.toReal(right));
    }
    try {
      return new Int(onIntegers(operator, a.value(), b.value()));
    } catch (ArithmeticException overflow) {
      return onReals(operator, (double) a.value(), (double) b.value());
    }
  }

  /** As in Postgres, a numeric stays exact beside an integer, but not beside a real. */
  private static boolean isExact(Value left, Value right) {
    return left instanceof Numeric
        ? right instanceof Numeric || right instanceof Int
        : right instanceof Numeric && left instanceof Int;
  }

  private static long onIntegers(Operator operator, long left, long right) {
    return switch (operator) {
      case ADD -> Math.addExact(left, right);
      case SUBTRACT -> Math.subtractExact(left, right);
      case MULTIPLY -> Math.multiplyExact(left, right);
      default -> Math.divideExact(left, right);
    };
  }

  private static Value onReals(Operator operator, double left, double right) {
    return Casts.of(onReals(operator.id().charAt(0), left, right));
  }

  static double onReals(char operator, double left, double right) {
    return switch (operator) {
      case '+' -> left + right;
      case '-' -> left - right;
      case '*' -> left * right;
      case '/' -> left / right;
      default -> left % right;
    };
  }

  /** Works on the whole parts of its operands, and gives a real if either was one. */
  static Value remainder(Value left, Value right) {
    if (isExact(left, right)) {
      return Decimals.apply(Operator.REMAINDER, left, right);
    }
    long divisor = Casts.toInteger(right);
    if (divisor == 0) {
      return Value.NULL;
    }
    long remainder = Casts.toInteger(left) % divisor;
    return Casts.toNumeric(left) instanceof Int && Casts.toNumeric(right) instanceof Int
        ? new Int(remainder)
        : Casts.of((double) remainder);
  }

  /** Text and blobs give a real. */
  static Value absolute(Value value) {
    if (value instanceof Numeric) {
      int sign = Decimals.compare(value, Casts.FALSE) < 0 ? -1 : 1;
      return Decimals.apply(Operator.MULTIPLY, value, new Int(sign));
    }
    return value instanceof Int integer && integer.value() != Long.MIN_VALUE
        ? new Int(Math.abs(integer.value()))
        : Casts.of(Math.abs(Casts.toReal(value)));
  }
}

package dev.sluice.sql.postgres;

import dev.sluice.sql.Decimals;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Value;
import dev.sluice.sql.Value.Decimal;
import dev.sluice.sql.Value.Int;
import dev.sluice.sql.Value.Real;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.function.DoubleUnaryOperator;

/** Postgres's arithmetic on integers and floats, where leaving a type's range is an error. */
final class Numbers {
  private static final int LARGEST_EXACT_EXPONENT = 1100;
  private static final MathContext POWER_PRECISION = new MathContext(60);

  private Numbers() {}

  static long integer(Value value) {
    return ((Int) value).value();
  }

  static double real(Value value) {
    return ((Real) value).value();
  }

  static EvaluationException outOfRange() {
    return new EvaluationException("A value is out of range for its type.");
  }

  static EvaluationException divisionByZero() {
    return new EvaluationException("Division by zero.");
  }

  static Value fit(long value, Type type) {
    if (value != (type == Type.INT2 ? (short) value : type == Type.INT4 ? (int) value : value)) {
      throw outOfRange();
    }
    return new Int(value);
  }

  static Value apply(char operator, Value left, Value right, Type type) {
    if (type == Type.NUMERIC) {
      return Numerics.apply(operator, left, right);
    }
    return type.isFloat()
        ? new Real(apply(operator, real(left), real(right), type))
        : fit(apply(operator, integer(left), integer(right)), type);
  }

  private static long apply(char operator, long a, long b) {
    if (b == 0 && (operator == '/' || operator == '%')) {
      throw divisionByZero();
    }
    return switch (operator) {
      case '+' -> Math.addExact(a, b);
      case '-' -> Math.subtractExact(a, b);
      case '*' -> Math.multiplyExact(a, b);
      case '/' -> Math.divideExact(a, b);
      case '%' -> a % b;
      case '&' -> a & b;
      case '|' -> a | b;
      default -> a ^ b;
    };
  }

  static double apply(char operator, double a, double b, Type type) {
    if (b == 0 && (operator == '/' || operator == '%') && !Double.isNaN(a)) {
      throw divisionByZero();
    }
    double result =
        switch (operator) {
          case '+' -> a + b;
          case '-' -> a - b;
          case '*' -> a * b;
          case '/' -> a / b;
          default -> a % b;
        };
    boolean finite = Double.isFinite(a) && Double.isFinite(b);
    return checked(
        result, type, finite, finite && a != 0 && b != 0 && (operator == '*' || operator == '/'));
  }

  /** Rounds to the type, and fails on overflow or underflow. */
  static double checked(double value, Type type, boolean finite, boolean nonZero) {
    double rounded = type == Type.FLOAT4 ? (float) value : value;
    if ((finite && Double.isInfinite(rounded)) || (nonZero && rounded == 0)) {
      throw outOfRange();
    }
    return rounded;
  }

  static Value negate(Value value, Type type) {
    return switch (value) {
      case Int(long integer) -> fit(Math.negateExact(integer), type);
      case Decimal(BigDecimal decimal) -> new Decimal(decimal.negate());
      default -> new Real(-real(value));
    };
  }

  static Value absolute(Value value, Type type) {
    return switch (value) {
      case Int(long integer) -> fit(Math.absExact(integer), type);
      case Decimal(BigDecimal decimal) -> new Decimal(decimal.abs());
      default -> new Real(Math.abs(real(value)));
    };
  }

  static Value round(Value value, DoubleUnaryOperator ofFloat, RoundingMode ofNumeric) {
    return value instanceof Decimal(BigDecimal decimal)
        ? new Decimal(decimal.setScale(0, ofNumeric))
        : new Real(ofFloat.applyAsDouble(real(value)));
  }

  static Value squareRoot(Value value) {
    if (real(value) < 0) {
      throw new EvaluationException("A negative number has no square root.");
    }
    return new Real(Math.sqrt(real(value)));
  }

  static double power(double base, double exponent) {
    if (base == 1 || (base == -1 && Double.isInfinite(exponent))) {
      return 1;
    }
    boolean whole = exponent == Math.floor(exponent);
    if ((base == 0 && exponent < 0) || (base < 0 && !whole && !Double.isNaN(exponent))) {
      throw new EvaluationException("This power is undefined.");
    }
    boolean ordinary = base != 0 && Double.isFinite(base) && Double.isFinite(exponent);
    // C libraries round pow to the nearest float nearly always, and Java's does less often.
    double result =
        ordinary && whole && Math.abs(exponent) <= LARGEST_EXACT_EXPONENT
            ? new BigDecimal(base, POWER_PRECISION)
                .pow((int) exponent, POWER_PRECISION)
                .doubleValue()
            : StrictMath.pow(base, exponent);
    return checked(result, Type.FLOAT8, ordinary, ordinary);
  }

  static Value cast(Value value, Type from, Type to) {
    if (value instanceof Int(long integer)) {
      return switch (to) {
        case NUMERIC -> new Decimal(BigDecimal.valueOf(integer));
        case FLOAT4 -> new Real((float) integer);
        case FLOAT8 -> new Real((double) integer);
        default -> fit(integer, to);
      };
    }
    if (value instanceof Decimal(BigDecimal decimal)) {
      return to.isFloat()
          ? new Real(
              checked(
                  to == Type.FLOAT4 ? decimal.floatValue() : decimal.doubleValue(),
                  to,
                  true,
                  decimal.signum() != 0))
          : fit(decimal.setScale(0, RoundingMode.HALF_UP).longValueExact(), to);
    }
    double real = real(value);
    if (to.isInteger()) {
      return fit(toLong(Math.rint(real)), to);
    }
    if (to.isFloat() || !Double.isFinite(real)) {
      return new Real(checked(real, to, Double.isFinite(real), real != 0));
    }
    var digits = new MathContext(from == Type.FLOAT4 ? 6 : 15, RoundingMode.HALF_EVEN);
    return Decimals.of(new BigDecimal(real, digits).stripTrailingZeros());
  }

  static long toLong(double value) {
    if (!(value >= -0x1p63 && value < 0x1p63)) {
      throw outOfRange();
    }
    return (long) value;
  }
}

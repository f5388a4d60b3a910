package dev.sluice.sql.postgres;

import dev.sluice.sql.Value;
import dev.sluice.sql.Value.Decimal;
import dev.sluice.sql.Value.Real;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** The numeric type: a {@link Decimal} with Postgres's scale, or a {@link Real} if not finite. */
final class Numerics {
  private static final int MAX_WHOLE_DIGITS = 131_072;
  private static final int MAX_SCALE = 16_383;
  private static final int MAX_CHOSEN_SCALE = 1000;
  private static final int SIGNIFICANT_DIGITS = 16;
  private static final int GUARD_DIGITS = 30;

  /** Postgres stores groups of this many digits, and a quotient's scale shows it. */
  private static final int GROUP = 4;

  private Numerics() {}

  static Value read(String text) {
    Value special = ValueText.notFinite(text);
    if (special != null) {
      return special;
    }
    if (text.length() > MAX_WHOLE_DIGITS + MAX_SCALE + 2) {
      throw Numbers.outOfRange();
    }
    return of(ValueText.number(text, Type.NUMERIC, BigDecimal::new));
  }

  static Value of(BigDecimal number) {
    if (number.scale() > MAX_SCALE
        || (long) number.precision() - number.scale() > MAX_WHOLE_DIGITS) {
      throw Numbers.outOfRange();
    }
    return new Decimal(number.scale() < 0 ? number.setScale(0) : number);
  }

  static Value fit(Value value, int precision, int scale) {
    if (value instanceof Decimal(BigDecimal number)) {
      BigDecimal rounded = number.setScale(scale, RoundingMode.HALF_UP);
      if (rounded.precision() <= precision) {
        return new Decimal(rounded);
      }
    } else if (Double.isNaN(Numbers.real(value))) {
      return value;
    }
    throw Numbers.outOfRange();
  }

  static Value apply(char operator, Value left, Value right) {
    if (!(left instanceof Decimal(BigDecimal a) && right instanceof Decimal(BigDecimal b))) {
      double result = Numbers.apply(operator, standIn(left), standIn(right), Type.FLOAT8);
      return Double.isFinite(result) && operator == '%' ? left : ofStandIn(result);
    }
    if (b.signum() == 0 && (operator == '/' || operator == '%')) {
      throw Numbers.divisionByZero();
    }
    return of(
        switch (operator) {
          case '+' -> a.add(b);
          case '-' -> a.subtract(b);
          case '*' ->
              a.multiply(b)
                  .setScale(Math.min(a.scale() + b.scale(), MAX_SCALE), RoundingMode.HALF_UP);
          case '/' -> a.divide(b, quotientScale(a, b), RoundingMode.HALF_UP);
          default ->
              a.remainder(b).setScale(Math.max(a.scale(), b.scale()), RoundingMode.UNNECESSARY);
        });
  }

  private static int quotientScale(BigDecimal a, BigDecimal b) {
    int weight = weight(a) - weight(b) - (firstGroup(a) <= firstGroup(b) ? 1 : 0);
    return chosenScale(SIGNIFICANT_DIGITS - weight * GROUP, a, b);
  }

  private static int chosenScale(int wanted, BigDecimal a, BigDecimal b) {
    return Math.min(Math.max(wanted, Math.max(a.scale(), b.scale())), MAX_CHOSEN_SCALE);
  }

  private static int weight(BigDecimal number) {
    return number.signum() == 0 ? 0 : Math.floorDiv(number.precision() - number.scale() - 1, GROUP);
  }

  private static int firstGroup(BigDecimal number) {
    return number.abs().scaleByPowerOfTen(-weight(number) * GROUP).intValue();
  }

  /** Other powers come from series whose last digits are Postgres's own. */
  static void checkExponent(Term exponent) {
    boolean halves =
        exponent.isConstant()
            && !(Conversions.implicit(exponent, Type.NUMERIC, false).value()
                    instanceof Decimal(BigDecimal constant)
                && !isWhole(constant.add(constant)));
    if (!exponent.type().isInteger() && !halves) {
      throw new Refusal(
          "The exponent of a numeric must be an integer, or a constant multiple of 0.5. Cast the base to float8.");
    }
  }

  static Value power(Value left, Value right) {
    if (!(left instanceof Decimal(BigDecimal base)
        && right instanceof Decimal(BigDecimal exponent))) {
      return ofStandIn(Numbers.power(approximate(left), approximate(right)));
    }
    boolean whole = isWhole(exponent);
    // This fails where the power is undefined.
    double sign = Numbers.power(base.signum(), exponent.doubleValue());
    if (base.signum() == 0) {
      return of(
          BigDecimal.valueOf((long) sign)
              .setScale(
                  whole
                      ? chosenScale(SIGNIFICANT_DIGITS, base, BigDecimal.ONE)
                      : SIGNIFICANT_DIGITS));
    }
    int tens = base.precision() - base.scale();
    double digits =
        exponent.doubleValue()
            * (tens + Math.log10(base.abs().scaleByPowerOfTen(-tens).doubleValue()));
    if (digits > MAX_WHOLE_DIGITS) {
      throw Numbers.outOfRange();
    }
    int scale =
        whole
            ? chosenScale(SIGNIFICANT_DIGITS, base, BigDecimal.ONE)
            : chosenScale(SIGNIFICANT_DIGITS - (int) digits, base, exponent);
    if (digits + scale < -1) {
      return of(BigDecimal.ZERO.setScale(scale));
    }
    var precision = new MathContext((int) digits + scale + GUARD_DIGITS);
    BigDecimal result =
        whole
            ? base.pow(exponent.intValueExact(), precision)
            : base.pow(exponent.add(exponent).intValueExact(), precision).sqrt(precision);
    return of(result.setScale(scale, RoundingMode.HALF_UP));
  }

  private static boolean isWhole(BigDecimal number) {
    return number.setScale(0, RoundingMode.DOWN).compareTo(number) == 0;
  }

  private static double approximate(Value value) {
    return value instanceof Decimal(BigDecimal number) ? number.doubleValue() : Numbers.real(value);
  }

  /** Beside a value that is not finite, only a number's sign counts. */
  private static double standIn(Value value) {
    return value instanceof Decimal(BigDecimal number) ? number.signum() : Numbers.real(value);
  }

  private static Value ofStandIn(double result) {
    return Double.isFinite(result)
        ? new Decimal(BigDecimal.valueOf((long) result))
        : new Real(result);
  }
}

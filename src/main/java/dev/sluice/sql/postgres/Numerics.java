package dev.sluice.sql.postgres;

import static dev.sluice.sql.Decimals.MAX_SCALE;
import static dev.sluice.sql.Decimals.MAX_WHOLE_DIGITS;
import static dev.sluice.sql.Decimals.SIGNIFICANT_DIGITS;
import static dev.sluice.sql.Decimals.chosenScale;
import static dev.sluice.sql.Decimals.ofStandIn;

import dev.sluice.sql.Decimals;
import dev.sluice.sql.Value;
import dev.sluice.sql.Value.Decimal;
import dev.sluice.sql.Value.Real;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** The numeric type: a {@link Decimal} with Postgres's scale, or a {@link Real} if not finite. */
final class Numerics {
  private static final int GUARD_DIGITS = 30;

  private Numerics() {}

  static Value read(String text) {
    Value special = ValueText.notFinite(text);
    if (special != null) {
      return special;
    }
    if (text.length() > MAX_WHOLE_DIGITS + MAX_SCALE + 2) {
      throw Numbers.outOfRange();
    }
    return Decimals.of(ValueText.number(text, Type.NUMERIC, BigDecimal::new));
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
    boolean isNaN = left instanceof Real(double real) && Double.isNaN(real);
    if ((operator == '/' || operator == '%')
        && right instanceof Decimal(BigDecimal divisor)
        && divisor.signum() == 0
        && !isNaN) {
      throw Numbers.divisionByZero();
    }
    return Decimals.apply(operator, left, right);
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
      return Decimals.of(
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
      return Decimals.of(BigDecimal.ZERO.setScale(scale));
    }
    var precision = new MathContext((int) digits + scale + GUARD_DIGITS);
    BigDecimal result =
        whole
            ? base.pow(exponent.intValueExact(), precision)
            : base.pow(exponent.add(exponent).intValueExact(), precision).sqrt(precision);
    return Decimals.of(result.setScale(scale, RoundingMode.HALF_UP));
  }

  private static boolean isWhole(BigDecimal number) {
    return number.setScale(0, RoundingMode.DOWN).compareTo(number) == 0;
  }

  private static double approximate(Value value) {
    return value instanceof Decimal(BigDecimal number) ? number.doubleValue() : Numbers.real(value);
  }
}

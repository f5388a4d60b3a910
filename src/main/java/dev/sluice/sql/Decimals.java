package dev.sluice.sql;

import dev.sluice.sql.Value.Decimal;
import dev.sluice.sql.Value.Int;
import dev.sluice.sql.Value.Numeric;
import dev.sluice.sql.Value.Real;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Order and arithmetic of exact numbers, as Postgres has them for its numeric type. */
public final class Decimals {
  public static final int MAX_WHOLE_DIGITS = 131_072;
  public static final int MAX_SCALE = 16_383;
  public static final int SIGNIFICANT_DIGITS = 16;
  private static final int MAX_CHOSEN_SCALE = 1000;

  /** Postgres stores groups of this many digits, and a quotient's scale shows it. */
  private static final int GROUP = 4;

  private Decimals() {}

  static Numeric ofColumn(Value.Text printed) {
    String text = printed.toString();
    try {
      return new Numeric(
          text.equals("NaN") || text.endsWith("Infinity")
              ? new Real(Double.parseDouble(text))
              : new Decimal(new BigDecimal(text)),
          printed);
    } catch (NumberFormatException _) {
      throw new EvaluationException("A value that should be numeric is malformed.");
    }
  }

  /** Null unless the text is a number that a numeric can hold. */
  static @Nullable BigDecimal parse(String digits) {
    try {
      var number =
          digits.length() > MAX_WHOLE_DIGITS + MAX_SCALE + 2 ? null : new BigDecimal(digits);
      return number != null && fits(number) ? number : null;
    } catch (NumberFormatException _) {
      return null;
    }
  }

  public static boolean fits(BigDecimal number) {
    return number.scale() <= MAX_SCALE
        && (long) number.precision() - number.scale() <= MAX_WHOLE_DIGITS;
  }

  /**
   * A number as a {@link Decimal}, unless it is not finite. A real counts as the digits that it is
   * written with, in a key too, so 0.1 is a tenth.
   */
  public static Value exact(Value number) {
    return switch (number) {
      case Numeric numeric -> numeric.number();
      case Int(long integer) -> new Decimal(BigDecimal.valueOf(integer));
      case Real(double real) when Double.isFinite(real) ->
          new Decimal(
              Key.isInteger(real)
                  ? BigDecimal.valueOf((long) real)
                  : new BigDecimal(RealText.of(real)));
      default -> number;
    };
  }

  /** The integer or real that equals the number, or else its shortest decimal. */
  static Value simplest(Value number) {
    if (!(number instanceof Decimal(BigDecimal decimal))) {
      return number;
    }
    var integer = new Int(decimal.longValue());
    if (compare(number, integer) == 0) {
      return integer;
    }
    var real = new Real(decimal.doubleValue());
    return compare(number, real) == 0 ? real : new Decimal(decimal.stripTrailingZeros());
  }

  /** NaN equals itself, and is greater than any other number. */
  static int compare(Value left, Value right) {
    return exact(left) instanceof Decimal(BigDecimal a)
            && exact(right) instanceof Decimal(BigDecimal b)
        ? a.compareTo(b)
        : Double.compare(standIn(exact(left)), standIn(exact(right)));
  }

  /** Division by zero is NULL, as for a sync config's other numbers. */
  static Value apply(Operator operator, Value left, Value right) {
    char symbol = operator.id().charAt(0);
    if ((symbol == '/' || symbol == '%') && !Casts.isTrue(right)) {
      return Value.NULL;
    }
    return new Numeric(apply(symbol, exact(left), exact(right)), null);
  }

  /** For decimals, and reals that are not finite. The divisor is not zero. */
  public static Value apply(char operator, Value left, Value right) {
    if (!(left instanceof Decimal(BigDecimal a) && right instanceof Decimal(BigDecimal b))) {
      double result = Arithmetic.onReals(operator, standIn(left), standIn(right));
      return Double.isFinite(result) && operator == '%' ? left : ofStandIn(result);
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

  /**
   * The number as Postgres would hold it.
   *
   * @throws EvaluationException if it could not
   */
  public static Value of(BigDecimal number) {
    if (!fits(number)) {
      throw new EvaluationException("A value is out of range for its type.");
    }
    return new Decimal(number.scale() < 0 ? number.setScale(0) : number);
  }

  private static int quotientScale(BigDecimal a, BigDecimal b) {
    int weight = weight(a) - weight(b) - (firstGroup(a) <= firstGroup(b) ? 1 : 0);
    return chosenScale(SIGNIFICANT_DIGITS - weight * GROUP, a, b);
  }

  public static int chosenScale(int wanted, BigDecimal a, BigDecimal b) {
    return Math.clamp(Math.max(wanted, Math.max(a.scale(), b.scale())), 0, MAX_CHOSEN_SCALE);
  }

  private static int weight(BigDecimal number) {
    return number.signum() == 0 ? 0 : Math.floorDiv(number.precision() - number.scale() - 1, GROUP);
  }

  private static int firstGroup(BigDecimal number) {
    return number.abs().scaleByPowerOfTen(-weight(number) * GROUP).intValue();
  }

  /** Beside a value that is not finite, only a number's sign counts. */
  private static double standIn(Value value) {
    return value instanceof Decimal(BigDecimal number) ? number.signum() : ((Real) value).value();
  }

  public static Value ofStandIn(double result) {
    return Double.isFinite(result)
        ? new Decimal(BigDecimal.valueOf((long) result))
        : new Real(result);
  }
}

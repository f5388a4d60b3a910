package dev.sluice.sql.postgres;

import static dev.sluice.sql.postgres.Times.DAY;
import static dev.sluice.sql.postgres.Times.SECOND;

import dev.sluice.sql.Value;
import dev.sluice.sql.Value.Interval;
import java.math.BigInteger;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;

/** Arithmetic on intervals, whose months, days and time are kept apart. */
final class Intervals {
  static final int MONTH_DAYS = 30;

  private static final int DAY_SECONDS = 86_400;

  private Intervals() {}

  static Interval of(long months, long days, long micros) {
    return new Interval(Math.toIntExact(months), Math.toIntExact(days), micros);
  }

  /** In microseconds, with months of 30 days, which is how intervals are compared. */
  static BigInteger length(Interval span) {
    return length(allDays(span), span.micros());
  }

  private static BigInteger length(long days, long micros) {
    return BigInteger.valueOf(days)
        .multiply(BigInteger.valueOf(DAY))
        .add(BigInteger.valueOf(micros));
  }

  private static long allDays(Interval span) {
    return (long) span.months() * MONTH_DAYS + span.days();
  }

  static Value add(Value left, Value right) {
    return combine((Interval) left, (Interval) right, Math::addExact);
  }

  static Value subtract(Value left, Value right) {
    return combine((Interval) left, (Interval) right, Math::subtractExact);
  }

  static Value negate(Value span) {
    return subtract(new Interval(0, 0, 0), span);
  }

  private static Value combine(Interval a, Interval b, LongBinaryOperator operator) {
    return of(
        operator.applyAsLong(a.months(), b.months()),
        operator.applyAsLong(a.days(), b.days()),
        operator.applyAsLong(a.micros(), b.micros()));
  }

  static Value multiply(Value span, Value factor) {
    return scale((Interval) span, field -> field * Numbers.real(factor));
  }

  static Value divide(Value span, Value divisor) {
    if (Numbers.real(divisor) == 0) {
      throw Numbers.divisionByZero();
    }
    return scale((Interval) span, field -> field / Numbers.real(divisor));
  }

  /** Fractions of months spill into days, and of days into time, rounded as Postgres does. */
  private static Value scale(Interval span, DoubleUnaryOperator scaled) {
    double months = scaled.applyAsDouble(span.months());
    double days = scaled.applyAsDouble(span.days());
    double spiltDays = toMillionths(months % 1 * MONTH_DAYS);
    double spiltSeconds = toMillionths((days % 1 + spiltDays - (int) spiltDays) * DAY_SECONDS);
    return of(
        Numbers.toLong(months),
        Math.toIntExact(Numbers.toLong(days))
            + (long) (spiltSeconds / DAY_SECONDS)
            + (long) spiltDays,
        Numbers.toLong(
            Math.rint(
                scaled.applyAsDouble((double) span.micros())
                    + spiltSeconds % DAY_SECONDS * SECOND)));
  }

  private static double toMillionths(double value) {
    return Math.rint(value * SECOND) / SECOND;
  }

  static Value justifyHours(Value value) {
    Interval span = (Interval) value;
    BigInteger[] parts =
        length(span.days(), span.micros()).divideAndRemainder(BigInteger.valueOf(DAY));
    return of(span.months(), parts[0].longValue(), parts[1].longValue());
  }

  static Value justifyDays(Value value) {
    Interval span = (Interval) value;
    return of(allDays(span) / MONTH_DAYS, allDays(span) % MONTH_DAYS, span.micros());
  }

  static Value justify(Value value) {
    BigInteger[] parts = length((Interval) value).divideAndRemainder(BigInteger.valueOf(DAY));
    long days = parts[0].longValue();
    return of(days / MONTH_DAYS, days % MONTH_DAYS, parts[1].longValue());
  }
}

package dev.sluice.sql.postgres;

import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Value;
import dev.sluice.sql.Value.Int;
import dev.sluice.sql.Value.Interval;
import java.time.LocalDate;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Arithmetic on dates, held as days since 2000, and on times and timestamps, held as microseconds.
 * The infinities are the extreme longs. The session's time zone is UTC.
 */
final class Times {
  static final long SECOND = 1_000_000;
  static final long MINUTE = 60 * SECOND;
  static final long HOUR = 60 * MINUTE;
  static final long DAY = 24 * HOUR;
  static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();

  private static final long FIRST_DAY = days(LocalDate.of(-4713, 11, 24));
  private static final long END_OF_DATES = days(LocalDate.of(5_874_898, 1, 1));
  private static final long END_OF_TIMESTAMPS = days(LocalDate.of(294_277, 1, 1));

  private Times() {}

  static long days(LocalDate date) {
    return date.toEpochDay() - EPOCH_DAY;
  }

  static LocalDate date(long days) {
    return LocalDate.ofEpochDay(days + EPOCH_DAY);
  }

  static boolean isInfinite(long value) {
    return value == Long.MIN_VALUE || value == Long.MAX_VALUE;
  }

  static long checkDate(long days) {
    return within(days, FIRST_DAY, END_OF_DATES);
  }

  static long checkTimestamp(long micros) {
    return within(micros, FIRST_DAY * DAY, END_OF_TIMESTAMPS * DAY);
  }

  private static long within(long value, long first, long end) {
    if (value < first || value >= end) {
      throw Numbers.outOfRange();
    }
    return value;
  }

  /** Changes a date or timestamp, unless it is infinite. */
  static Value ifFinite(Value value, LongUnaryOperator change) {
    long given = Numbers.integer(value);
    return isInfinite(given) ? value : new Int(change.applyAsLong(given));
  }

  static Value start(Value date) {
    return ifFinite(date, days -> checkTimestamp(Math.multiplyExact(days, DAY)));
  }

  /** A date past all finite timestamps can still be compared with them. */
  static long startOrLatest(long days) {
    return isInfinite(days) ? days : Math.min(days, END_OF_TIMESTAMPS) * DAY;
  }

  static Value plusDays(Value date, long count) {
    return ifFinite(date, days -> checkDate(days + count));
  }

  static Value plus(Value timestamp, Value interval) {
    Interval span = (Interval) interval;
    return ifFinite(
        timestamp,
        micros -> {
          long day =
              within(
                  days(date(Math.floorDiv(micros, DAY)).plusMonths(span.months())),
                  FIRST_DAY,
                  END_OF_TIMESTAMPS);
          day = within(day + span.days(), FIRST_DAY, END_OF_TIMESTAMPS);
          return checkTimestamp(
              Math.addExact(day * DAY + Math.floorMod(micros, DAY), span.micros()));
        });
  }

  static Value aroundTheClock(Value time, long micros) {
    return new Int(Math.floorMod(Numbers.integer(time) + micros, DAY));
  }

  static long difference(Value left, Value right) {
    if (isInfinite(Numbers.integer(left)) || isInfinite(Numbers.integer(right))) {
      throw new EvaluationException("Infinite dates and timestamps cannot be subtracted.");
    }
    return Math.subtractExact(Numbers.integer(left), Numbers.integer(right));
  }

  static @Nullable UnaryOperator<Value> cast(Type from, Type to) {
    if (from.hasDate() && to.hasDate()) {
      return from == Type.DATE
          ? Times::start
          : to == Type.DATE
              ? value -> ifFinite(value, micros -> Math.floorDiv(micros, DAY))
              : value -> value;
    }
    if (to == Type.TIME && from.hasDate() && from != Type.DATE) {
      return value -> isInfinite(Numbers.integer(value)) ? Value.NULL : aroundTheClock(value, 0);
    }
    if (to == Type.TIME && from == Type.INTERVAL) {
      return value -> aroundTheClock(new Int(0), ((Interval) value).micros());
    }
    return from == Type.TIME && to == Type.INTERVAL
        ? value -> new Interval(0, 0, Numbers.integer(value))
        : null;
  }
}

package dev.sluice.sql.postgres;

import static dev.sluice.sql.postgres.Times.DAY;
import static dev.sluice.sql.postgres.Times.HOUR;
import static dev.sluice.sql.postgres.Times.MINUTE;
import static dev.sluice.sql.postgres.Times.SECOND;
import static dev.sluice.sql.postgres.Times.checkDate;
import static dev.sluice.sql.postgres.Times.checkTimestamp;
import static dev.sluice.sql.postgres.Times.date;
import static dev.sluice.sql.postgres.Times.days;
import static dev.sluice.sql.postgres.Times.isInfinite;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.Locale;

/** Dates and times in ISO 8601 order. Postgres's other forms depend on settings or on the clock. */
final class TimeText {
  private static final int MAX_OFFSET_HOURS = 15;

  private TimeText() {}

  static long read(Type type, String text) {
    var in =
        new Cursor(
            text,
            type == Type.TIME
                ? "time such as 09:30:00"
                : "date or timestamp such as 2024-03-01 09:30:00+01");
    if (type == Type.TIME) {
      long time = timeOfDay(in);
      offset(in);
      in.require(in.atEnd());
      return time;
    }
    if (text.equalsIgnoreCase("infinity") || text.equalsIgnoreCase("-infinity")) {
      return text.startsWith("-") ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    int year = (int) in.digits(4, 7);
    in.expect("-");
    int month = (int) in.digits(1, 2);
    in.expect("-");
    int day = (int) in.digits(1, 2);
    boolean timed = in.accept("T") || (in.skipBlanks() && in.atDigit());
    long time = timed ? timeOfDay(in) : 0;
    long offset = timed ? offset(in) : 0;
    in.skipBlanks();
    int isoYear = text.endsWith(" BC") && in.accept("BC") ? 1 - year : year;
    in.require(
        in.atEnd()
            && year > 0
            && month >= 1
            && month <= 12
            && YearMonth.of(isoYear, month).isValidDay(day));
    long days = days(LocalDate.of(isoYear, month, day));
    return type == Type.DATE
        ? checkDate(days)
        : checkTimestamp(
            Math.addExact(
                Math.multiplyExact(days, DAY), time - (type == Type.TIMESTAMPTZ ? offset : 0)));
  }

  private static long timeOfDay(Cursor in) {
    long hours = in.digits(1, 2);
    in.expect(":");
    long time = hours * HOUR + pastTheHour(in);
    in.require(time <= DAY);
    return time;
  }

  /** Minutes and perhaps seconds, as they follow the first colon. */
  static long pastTheHour(Cursor in) {
    long minutes = in.digits(1, 2);
    boolean withSeconds = in.accept(":");
    long seconds = withSeconds ? in.digits(1, 2) : 0;
    in.require(minutes < 60 && seconds <= 60);
    return minutes * MINUTE
        + seconds * SECOND
        + (withSeconds ? (long) Math.rint(in.fraction() * SECOND) : 0);
  }

  private static long offset(Cursor in) {
    in.skipBlanks();
    int sign = in.accept("Z") || in.accept("UTC") ? 0 : in.sign();
    if (sign == 0) {
      return 0;
    }
    long hours = in.digits(2, 2);
    boolean colon = in.accept(":");
    long minutes = colon || in.atDigit() ? in.digits(2, 2) : 0;
    long seconds = colon && in.accept(":") ? in.digits(2, 2) : 0;
    in.require(hours <= MAX_OFFSET_HOURS && minutes < 60 && seconds < 60);
    return sign * (hours * HOUR + minutes * MINUTE + seconds * SECOND);
  }

  static String print(Type type, long value) {
    if (type == Type.TIME) {
      return clock(value);
    }
    if (isInfinite(value)) {
      return value < 0 ? "-infinity" : "infinity";
    }
    LocalDate date = date(type == Type.DATE ? value : Math.floorDiv(value, DAY));
    int year = date.getYear();
    return String.format(
            Locale.ROOT,
            "%04d-%02d-%02d",
            year > 0 ? year : 1 - year,
            date.getMonthValue(),
            date.getDayOfMonth())
        + (type == Type.DATE ? "" : " " + clock(Math.floorMod(value, DAY)))
        + (type == Type.TIMESTAMPTZ ? "+00" : "")
        + (year > 0 ? "" : " BC");
  }

  private static String clock(long time) {
    return String.format(
        Locale.ROOT,
        "%02d:%02d:%s%s",
        time / HOUR,
        time % HOUR / MINUTE,
        time % MINUTE < 10 * SECOND ? "0" : "",
        seconds(time % MINUTE));
  }

  static String seconds(long micros) {
    return BigDecimal.valueOf(micros, 6).stripTrailingZeros().toPlainString();
  }
}

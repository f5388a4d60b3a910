package dev.sluice.sql;

import java.time.LocalDate;
import java.util.OptionalLong;

/**
 * Reads a date with an optional time and zone by SQLite's rules, which no {@code java.time}
 * resolver has: 31 February rolls over, month 13 does not, and the fraction may have any length.
 */
final class TimestampText {
  private final byte[] bytes;
  private final int end;
  private int at;
  private boolean valid = true;

  private TimestampText(Value.Text text) {
    bytes = text.utf8();
    at = text.offset();
    end = text.offset() + text.length();
  }

  static OptionalLong toEpochMillis(Value.Text text) {
    var reader = new TimestampText(text);
    long minutes = reader.epochDay() * 24 * 60;
    long millis = 0;
    if (reader.accept('T') || reader.accept(' ')) {
      minutes += reader.number(2, 0, 24) * 60L;
      reader.expect(':');
      minutes += reader.number(2, 0, 59);
      millis = reader.accept(':') ? reader.number(2, 0, 59) * 1000L + reader.fraction() : 0;
    }
    minutes -= reader.zoneMinutes();
    return reader.valid && reader.at == reader.end
        ? OptionalLong.of(minutes * 60_000 + millis)
        : OptionalLong.empty();
  }

  private long epochDay() {
    int year = number(4, 0, 9999);
    expect('-');
    int month = number(2, 1, 12);
    expect('-');
    return LocalDate.of(year, month, 1).toEpochDay() + number(2, 1, 31) - 1;
  }

  private int fraction() {
    if (!accept('.')) {
      return 0;
    }
    int start = at;
    at = Casts.skipDigits(bytes, start, end);
    valid &= at > start;
    int millis = 0;
    for (int i = start; i < start + 3; i++) {
      millis = millis * 10 + (i < at ? bytes[i] - '0' : 0);
    }
    return millis;
  }

  private int zoneMinutes() {
    if (at == end || accept('Z')) {
      return 0;
    }
    boolean west = accept('-');
    valid &= west || accept('+');
    int minutes = number(2, 0, 23) * 60;
    if (accept(':') || at < end) {
      minutes += number(2, 0, 59);
    }
    return west ? -minutes : minutes;
  }

  private int number(int digits, int min, int max) {
    int stop = Casts.skipDigits(bytes, at, Math.min(end, at + digits));
    valid &= stop - at == digits;
    int value = 0;
    while (at < stop) {
      value = value * 10 + bytes[at++] - '0';
    }
    valid &= value >= min && value <= max;
    return valid ? value : min;
  }

  private void expect(char wanted) {
    valid &= accept(wanted);
  }

  private boolean accept(char wanted) {
    boolean found = at < end && bytes[at] == wanted;
    at += found ? 1 : 0;
    return found;
  }
}

package dev.sluice.sql;

import dev.sluice.sql.Value.Text;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;

/** {@code unixepoch} and {@code datetime}. They never read the clock, so 'now' is NULL. */
public final class DateFunctions {
  private static final double JULIAN_DAY_OF_EPOCH = 2440587.5;
  private static final double MILLIS_PER_DAY = 86_400_000;
  private static final long JULIAN_DAY_0 = -210_866_760_000_000L;
  private static final long START_OF_YEAR_10000 = 253_402_300_800_000L;
  private static final Text UNIXEPOCH = Text.of("unixepoch");
  private static final List<Value> SUBSECOND = List.of(Text.of("subsec"), Text.of("subsecond"));
  private static final DateTimeFormatter SECONDS = formatter("uuuu-MM-dd HH:mm:ss");
  private static final DateTimeFormatter MILLIS = formatter("uuuu-MM-dd HH:mm:ss.SSS");

  private DateFunctions() {}

  private static DateTimeFormatter formatter(String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT).withZone(ZoneOffset.UTC);
  }

  public static boolean isModifier(Value value) {
    return UNIXEPOCH.equals(value) || SUBSECOND.contains(value);
  }

  static Value apply(Operator function, Value time, List<Value> modifiers) {
    boolean epoch = !modifiers.isEmpty() && UNIXEPOCH.equals(modifiers.getFirst());
    boolean subsecond = !modifiers.isEmpty() && SUBSECOND.contains(modifiers.getLast());
    if (modifiers.size() != (epoch ? 1 : 0) + (subsecond ? 1 : 0)) {
      return Value.NULL;
    }
    long millis = epochMillis(time, epoch).orElse(Long.MAX_VALUE);
    if (millis < JULIAN_DAY_0 || millis >= START_OF_YEAR_10000) {
      return Value.NULL;
    }
    if (function == Operator.DATETIME) {
      return Text.of((subsecond ? MILLIS : SECONDS).format(Instant.ofEpochMilli(millis)));
    }
    return subsecond ? new Value.Real(millis / 1000.0) : new Value.Int(Math.floorDiv(millis, 1000));
  }

  private static OptionalLong epochMillis(Value time, boolean epoch) {
    if (time instanceof Text text && !isDecimal(text)) {
      return TimestampText.toEpochMillis(text);
    }
    double number = Casts.toReal(time);
    if (time instanceof Value.Blob || !(Math.abs(number) < (double) START_OF_YEAR_10000)) {
      return OptionalLong.empty();
    }
    // In binary, 1.001 * 1000 falls just short of 1001.
    return OptionalLong.of(
        epoch
            ? BigDecimal.valueOf(number)
                .movePointRight(3)
                .setScale(0, RoundingMode.FLOOR)
                .longValue()
            : Math.round((number - JULIAN_DAY_OF_EPOCH) * MILLIS_PER_DAY));
  }

  private static boolean isDecimal(Text text) {
    int end = text.offset() + text.length();
    int at = Casts.skipDigits(text.utf8(), text.offset(), end);
    if (at > text.offset() && at < end && text.utf8()[at] == '.') {
      at = Casts.skipDigits(text.utf8(), at + 1, end);
    }
    return at == end && text.length() > 0;
  }
}

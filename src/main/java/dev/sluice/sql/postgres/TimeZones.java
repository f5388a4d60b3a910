package dev.sluice.sql.postgres;

import static dev.sluice.sql.postgres.Times.SECOND;

import dev.sluice.sql.Value;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** {@code AT TIME ZONE}. Abbreviations are refused, since a server setting gives their meaning. */
final class TimeZones {
  private static final Pattern OFFSET =
      Pattern.compile("(?:utc|gmt)?([+-])(0?\\d|1[0-5])(?::([0-5]\\d))?");
  private static final Map<String, String> NAMES =
      ZoneId.getAvailableZoneIds().stream()
          .filter(id -> id.matches("UTC|GMT|(?!SystemV).*/.*"))
          .collect(Collectors.toMap(id -> id.toLowerCase(Locale.ROOT), id -> id));

  private TimeZones() {}

  static Term at(Term time, Term zone) {
    ZoneId id = zone(zone);
    ZoneRules rules = id.getRules();
    boolean local = time.type() == Type.TIMESTAMP;
    Type from = local ? Type.TIMESTAMP : Type.TIMESTAMPTZ;
    return Conversions.implicit(time, from, false)
        .map(
            local ? Type.TIMESTAMPTZ : Type.TIMESTAMP,
            from + " at " + id,
            value -> Times.ifFinite(value, micros -> shift(micros, rules, local)));
  }

  private static long shift(long micros, ZoneRules rules, boolean local) {
    long seconds = Math.floorDiv(micros, SECOND) + Times.EPOCH_DAY * (Times.DAY / SECOND);
    if (!local) {
      return Times.checkTimestamp(
          micros + rules.getOffset(Instant.ofEpochSecond(seconds)).getTotalSeconds() * SECOND);
    }
    LocalDateTime clock = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
    // Of a time that occurs twice, Postgres takes the second and Java the first.
    ZoneOffsetTransition change = rules.getTransition(clock);
    ZoneOffset offset =
        change != null && change.isOverlap() ? change.getOffsetAfter() : rules.getOffset(clock);
    return Times.checkTimestamp(micros - offset.getTotalSeconds() * SECOND);
  }

  private static ZoneId zone(Term zone) {
    if (zone.value() instanceof Value.Interval(int months, int days, long micros)
        && months == 0
        && days == 0
        && Math.abs(micros / Times.HOUR) < 18) {
      return ZoneOffset.ofTotalSeconds((int) (micros / SECOND));
    }
    String name =
        zone.type().coercesTo(Type.TEXT) && zone.value() instanceof Value.Text text
            ? text.toString().toLowerCase(Locale.ROOT)
            : "";
    Matcher offset = OFFSET.matcher(name);
    if (offset.matches()) {
      // As in POSIX, plus is west of Greenwich.
      int sign = offset.group(1).equals("+") ? -1 : 1;
      int minutes = offset.group(3) == null ? 0 : Integer.parseInt(offset.group(3));
      return ZoneOffset.ofHoursMinutes(sign * Integer.parseInt(offset.group(2)), sign * minutes);
    }
    String id = NAMES.get(name);
    if (id == null) {
      throw new Refusal(
          "The time zone must be a constant: 'UTC', a name such as 'Europe/Paris', or an interval.");
    }
    return ZoneId.of(id);
  }
}

package dev.sluice.source.postgres;

import dev.sluice.sql.Value;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites the intervals in a value from the stream's style to ISO 8601, giving the text that
 * Postgres would print in that style. Text that is in that style already stays as it is.
 */
final class IsoIntervals {
  private static final Pattern INTERVAL =
      Pattern.compile(
          "(?:\\+?(-?\\d+) years? ?)?(?:\\+?(-?\\d+) mons? ?)?(?:\\+?(-?\\d+) days? ?)?"
              + "(?:\\+?(-?)(\\d+):(\\d+):([\\d.]+))?");
  private static final String UNITS = "YMDHMS";

  private IsoIntervals() {}

  static ValueReader reader(PgType type) {
    return holdsInterval(type)
        ? (text, offset, length) ->
            Value.Text.of(convert(type, new Value.Text(text, offset, length)))
        : Value.Text::new;
  }

  private static boolean holdsInterval(PgType type) {
    return type == PgType.Scalar.INTERVAL
        || switch (type) {
          case PgType.Array array -> holdsInterval(array.element());
          case PgType.Range range -> holdsInterval(range.bound());
          case PgType.Multirange multirange -> holdsInterval(multirange.range());
          case PgType.Composite row ->
              row.fields().stream().map(PgType.Field::type).anyMatch(IsoIntervals::holdsInterval);
          default -> false;
        };
  }

  private static String convert(PgType type, Value.Text value) {
    String text = value.toString();
    if (!holdsInterval(type) || text.equals("empty")) {
      return text;
    }
    var in = new Literal(value);
    var out = new StringBuilder();
    switch (type) {
      case PgType.Array array -> array(array, in, out);
      case PgType.Range range -> fields(List.of(range.bound(), range.bound()), ']', in, out);
      case PgType.Multirange(PgType.Range range) -> {
        // Each range follows the opening brace or a comma.
        while (out.append((char) in.next()).charAt(out.length() - 1) != '}') {
          if (in.peek() != '}') {
            fields(List.of(range.bound(), range.bound()), ']', in, out);
          }
        }
      }
      case PgType.Composite row ->
          fields(row.fields().stream().map(PgType.Field::type).toList(), ')', in, out);
      default -> out.append(interval(text));
    }
    return out.toString();
  }

  private static void array(PgType.Array type, Literal in, StringBuilder out) {
    // Bounds that do not start at 1 come first.
    while (in.peek() != '{') {
      out.append((char) in.next());
    }
    int depth = 0;
    do {
      byte next = in.peek();
      if (next == '{' || next == '}' || next == type.delimiter()) {
        depth += next == '{' ? 1 : next == '}' ? -1 : 0;
        out.append((char) in.next());
      } else {
        Value.Text element = in.element(type.delimiter());
        out.append(
            element == null ? "NULL" : quoted(convert(type.element(), element), "{}", "\\\""));
      }
    } while (depth > 0);
  }

  /** A composite or a range, with its brackets. */
  private static void fields(List<PgType> types, char otherEnd, Literal in, StringBuilder out) {
    out.append((char) in.next());
    for (int i = 0; i < types.size(); i++) {
      Value.Text field = i + 1 < types.size() ? in.field(',', ',') : in.field(')', otherEnd);
      if (field != null) {
        out.append(quoted(convert(types.get(i), field), otherEnd == ']' ? "()[]" : "()", "\"\""));
      }
      out.append((char) in.next());
    }
  }

  private static String quoted(String text, String brackets, String escapedQuote) {
    String special = brackets + "\",\\ \t\n\r\f\u000b";
    return text.isEmpty() || text.chars().anyMatch(character -> special.indexOf(character) >= 0)
        ? '"' + text.replace("\\", "\\\\").replace("\"", escapedQuote) + '"'
        : text;
  }

  private static String interval(String text) {
    Matcher parts = INTERVAL.matcher(text);
    if (!parts.matches()) {
      return text;
    }
    var date = new StringBuilder();
    var time = new StringBuilder();
    for (int unit = 0; unit < UNITS.length(); unit++) {
      boolean isTime = unit >= 3;
      String digits = parts.group(isTime ? unit + 2 : unit + 1);
      var amount = new BigDecimal(digits == null ? "0" : digits);
      if (amount.signum() != 0) {
        (isTime ? time.append(parts.group(4)) : date)
            .append(amount.toPlainString())
            .append(UNITS.charAt(unit));
      }
    }
    return date.isEmpty() && time.isEmpty()
        ? "PT0S"
        : "P" + date + (time.isEmpty() ? "" : "T" + time);
  }
}

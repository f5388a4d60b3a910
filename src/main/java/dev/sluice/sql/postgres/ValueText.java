package dev.sluice.sql.postgres;

import dev.sluice.sql.Casts;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Value;
import dev.sluice.sql.Value.Int;
import dev.sluice.sql.Value.Real;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Each type's text form, as Postgres reads and prints it in UTC with ISO dates and intervals. */
final class ValueText {
  private static final int UUID_DIGITS = 32;

  private ValueText() {}

  static Value read(Type type, String text) {
    return switch (type) {
      case BOOL -> bool(trim(text).toLowerCase(Locale.ROOT));
      case INT2, INT4, INT8 -> Numbers.fit(number(trim(text), type, Long::valueOf), type);
      case NUMERIC -> Numerics.read(trim(text));
      case FLOAT4, FLOAT8 -> real(trim(text), type);
      case UUID -> uuid(text);
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> new Int(TimeText.read(type, trim(text)));
      case INTERVAL -> IntervalText.read(trim(text));
      case TEXT, VARCHAR, BPCHAR, ENUM, JSON, OTHER, UNKNOWN -> Value.Text.of(text);
    };
  }

  static String print(Type type, Value value) {
    return switch (value) {
      case Int(long integer) when type == Type.BOOL -> integer == 0 ? "f" : "t";
      case Int(long integer) ->
          type.isInteger() ? Long.toString(integer) : TimeText.print(type, integer);
      case Real(double real) ->
          Double.isFinite(real) ? shortest(real, type == Type.FLOAT4) : Double.toString(real);
      case Value.Decimal(BigDecimal decimal) -> decimal.toPlainString();
      case Value.Interval interval -> IntervalText.print(interval);
      default -> value.toString();
    };
  }

  static EvaluationException invalid(Object type) {
    return new EvaluationException("The text is not a valid " + type + ".");
  }

  static boolean isBlank(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
  }

  private static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isBlank(text.charAt(start))) {
      start++;
    }
    while (start < end && isBlank(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  private static Value bool(String word) {
    boolean yes =
        "true".startsWith(word) || "yes".startsWith(word) || word.equals("on") || word.equals("1");
    boolean no =
        "false".startsWith(word)
            || "no".startsWith(word)
            || word.equals("of")
            || word.equals("off")
            || word.equals("0");
    if (yes == no) {
      throw invalid(Type.BOOL);
    }
    return Casts.of(yes);
  }

  /** Java's parsers also take other scripts' digits, and suffixes such as {@code 1f}. */
  static <T> T number(String text, Type type, Function<String, T> parser) {
    for (int i = 0; i < text.length(); i++) {
      if ("0123456789+-.eE".indexOf(text.charAt(i)) < 0) {
        throw invalid(type);
      }
    }
    try {
      return parser.apply(text);
    } catch (NumberFormatException e) {
      throw invalid(type);
    }
  }

  static @Nullable Value notFinite(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "nan" -> new Real(Double.NaN);
      case "inf", "+inf", "infinity", "+infinity" -> new Real(Double.POSITIVE_INFINITY);
      case "-inf", "-infinity" -> new Real(Double.NEGATIVE_INFINITY);
      default -> null;
    };
  }

  private static Value real(String text, Type type) {
    Value special = notFinite(text);
    if (special != null) {
      return special;
    }
    double value =
        number(
            text,
            type,
            digits -> type == Type.FLOAT4 ? Float.parseFloat(digits) : Double.parseDouble(digits));
    boolean nonZero =
        value == 0 && text.chars().takeWhile(c -> c != 'e' && c != 'E').anyMatch(c -> c > '0');
    return new Real(Numbers.checked(value, type, true, nonZero));
  }

  /** The fewest digits strictly nearer to this float than to its neighbours. Java allows a tie. */
  private static String shortest(double value, boolean single) {
    String sign = Math.copySign(1, value) < 0 ? "-" : "";
    double size = Math.abs(value);
    var exact = new BigDecimal(size);
    var gapBelow =
        new BigDecimal(size - (single ? Math.nextDown((float) size) : Math.nextDown(size)));
    var gapAbove = new BigDecimal(single ? Math.ulp((float) size) : Math.ulp(size));
    BigDecimal digits =
        IntStream.iterate(1, count -> count + 1)
            .boxed()
            .<BigDecimal>mapMulti((count, next) -> {
              next.accept(exact.round(new MathContext(count, RoundingMode.HALF_EVEN)));
              next.accept(exact.round(new MathContext(count, RoundingMode.UP)));
            })
            .filter(near ->
                near.subtract(exact)
                        .abs()
                        .multiply(BigDecimal.TWO)
                        .compareTo(near.compareTo(exact) < 0 ? gapBelow : gapAbove)
                    < 0)
            .findFirst()
            .orElseThrow()
            .stripTrailingZeros();
    int exponent = digits.precision() - digits.scale() - 1;
    return exponent >= -4 && exponent < (single ? 6 : 15)
        ? sign + digits.toPlainString()
        : sign
            + digits.scaleByPowerOfTen(-exponent).toPlainString()
            + String.format(Locale.ROOT, "e%+03d", exponent);
  }

  /** Braces are optional, and a hyphen may follow any group of four digits. */
  private static Value uuid(String given) {
    String text =
        given.startsWith("{") && given.endsWith("}")
            ? given.substring(1, given.length() - 1)
            : given;
    var canonical = new StringBuilder();
    int at = 0;
    for (int digit = 1; digit <= UUID_DIGITS; digit++) {
      if (at == text.length() || !HexFormat.isHexDigit(text.charAt(at))) {
        throw invalid(Type.UUID);
      }
      canonical.append(Character.toLowerCase(text.charAt(at++)));
      if (digit % 4 == 0 && digit < UUID_DIGITS) {
        at += text.startsWith("-", at) ? 1 : 0;
        canonical.append(digit >= 8 && digit <= 20 ? "-" : "");
      }
    }
    if (at < text.length()) {
      throw invalid(Type.UUID);
    }
    return Value.Text.of(canonical.toString());
  }
}

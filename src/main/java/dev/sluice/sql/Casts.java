package dev.sluice.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.sql.Value.Blob;
import dev.sluice.sql.Value.Int;
import dev.sluice.sql.Value.Real;
import dev.sluice.sql.Value.Text;
import java.util.Arrays;

/** Conversions between the types of values. Unless a method says otherwise, NULL gives zero. */
public final class Casts {
  static final Value TRUE = new Int(1);
  static final Value FALSE = new Int(0);
  static final Text EMPTY_TEXT = Text.of("");

  private Casts() {}

  public static Value of(boolean truth) {
    return truth ? TRUE : FALSE;
  }

  /** A real, or NULL for NaN. */
  static Value of(double real) {
    return Double.isNaN(real) ? Value.NULL : new Real(real);
  }

  static boolean isTrue(Value value) {
    if (value instanceof Value.Numeric) {
      return Decimals.compare(value, FALSE) != 0;
    }
    return value instanceof Int integer ? integer.value() != 0 : Math.abs(toReal(value)) > 0;
  }

  /** Whether no comparison with the value has an answer. */
  public static boolean isUnknown(Value value) {
    return value instanceof Value.Null
        || (value instanceof Real real && Double.isNaN(real.value()));
  }

  public static String typeName(Value value) {
    return switch (value) {
      case Value.Null _ -> "null";
      case Int _ -> "integer";
      case Real _ -> "real";
      case Text _ -> "text";
      case Blob _ -> "blob";
      case Value.PostgresValue _ -> value.getClass().getSimpleName();
    };
  }

  /** NULL gives the empty text. */
  public static Text toText(Value value) {
    if (value instanceof Text text) {
      return text;
    }
    if (value instanceof Int integer) {
      return Text.of(Long.toString(integer.value()));
    }
    if (value instanceof Real real) {
      return Text.of(RealText.of(real.value()));
    }
    return value instanceof Blob blob ? Text.of(new String(blob.bytes(), UTF_8)) : EMPTY_TEXT;
  }

  /** A blob's bytes, or a copy of the UTF-8 of any other value's text. */
  public static byte[] toBytes(Value value) {
    if (value instanceof Blob blob) {
      return blob.bytes();
    }
    Text text = toText(value);
    return Arrays.copyOfRange(text.utf8(), text.offset(), text.offset() + text.length());
  }

  static long toInteger(Value value) {
    Value number =
        isNumber(value) || value instanceof Value.Numeric
            ? toNumeric(value)
            : leadingNumber(toText(value), false);
    return number instanceof Int integer ? integer.value() : (long) ((Real) number).value();
  }

  static double toReal(Value value) {
    Value number = toNumeric(value);
    return number instanceof Int integer ? (double) integer.value() : ((Real) number).value();
  }

  static Value toNumeric(Value value) {
    if (value instanceof Value.Numeric(Value number, _)) {
      return number instanceof Value.Decimal(var exact) ? new Real(exact.doubleValue()) : number;
    }
    return isNumber(value) ? value : leadingNumber(toText(value), true);
  }

  public static boolean isNumber(Value value) {
    return value instanceof Int || value instanceof Real;
  }

  /** Reads a decimal number: an integer if it is written as one and fits, else a real. */
  public static Value parseNumber(String digits, boolean whole) {
    try {
      return whole ? new Int(Long.parseLong(digits)) : new Real(Double.parseDouble(digits));
    } catch (NumberFormatException tooLarge) {
      return new Real(Double.parseDouble(digits));
    }
  }

  private static Value leadingNumber(Text text, boolean withFraction) {
    byte[] bytes = text.utf8();
    int limit = text.offset() + text.length();
    int start = text.offset();
    while (start < limit && (bytes[start] == ' ' || (bytes[start] >= 9 && bytes[start] <= 13))) {
      start++;
    }
    int firstDigit = skipSign(bytes, start, limit);
    int wholeEnd = skipDigits(bytes, firstDigit, limit);
    int end = wholeEnd;
    if (withFraction && end < limit && bytes[end] == '.') {
      end = skipDigits(bytes, end + 1, limit);
    }
    if (wholeEnd == firstDigit && end <= wholeEnd + 1) {
      return FALSE;
    }
    if (withFraction && end < limit && (bytes[end] == 'e' || bytes[end] == 'E')) {
      int exponent = skipSign(bytes, end + 1, limit);
      int exponentEnd = skipDigits(bytes, exponent, limit);
      end = exponentEnd > exponent ? exponentEnd : end;
    }
    return parseNumber(new String(bytes, start, end - start, ISO_8859_1), end == wholeEnd);
  }

  private static int skipSign(byte[] bytes, int at, int limit) {
    return at < limit && (bytes[at] == '+' || bytes[at] == '-') ? at + 1 : at;
  }

  static int skipDigits(byte[] bytes, int from, int limit) {
    int at = from;
    while (at < limit && bytes[at] >= '0' && bytes[at] <= '9') {
      at++;
    }
    return at;
  }
}

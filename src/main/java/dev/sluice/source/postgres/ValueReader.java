package dev.sluice.source.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sluice.plan.ValueFormat;
import dev.sluice.sql.Value;
import java.util.HexFormat;

/** Turns the text that Postgres prints for a value, other than NULL, into a SQL value. */
interface ValueReader {
  Value read(byte[] text, int offset, int length);

  static ValueReader of(PgType type, ValueFormat format) {
    if (type instanceof PgType.Scalar scalar) {
      return ofScalar(scalar, format);
    }
    boolean isParsed =
        format.customTypes() || (type instanceof PgType.Array array && !array.isCustom());
    return isParsed ? NestedJson.reader(type, format) : Value.Text::new;
  }

  private static ValueReader ofScalar(PgType.Scalar type, ValueFormat format) {
    var times = new TimeSpelling(format);
    return switch (type) {
      case BOOLEAN -> ValueReader::bool;
      case INTEGER -> (text, offset, length) -> new Value.Int(integer(text, offset, length));
      case FLOAT -> ValueReader::real;
      case BYTEA -> ValueReader::bytes;
      case DATE -> TimeSpelling::date;
      case TIME -> times::time;
      case TIMESTAMP -> times::timestamp;
      case TIMESTAMPTZ -> times::timestampInUtc;
      case LSN -> ValueReader::paddedLsn;
      case NUMERIC, JSON, INTERVAL, OTHER -> Value.Text::new;
    };
  }

  private static Value bool(byte[] text, int offset, int length) {
    if (length != 1 || (text[offset] != 't' && text[offset] != 'f')) {
      throw NestedText.mismatch();
    }
    return new Value.Int(text[offset] == 't' ? 1 : 0);
  }

  static long integer(byte[] text, int offset, int length) {
    if (length == 0) {
      throw NestedText.mismatch();
    }
    boolean isNegative = text[offset] == '-';
    long value = 0;
    for (int at = isNegative ? offset + 1 : offset; at < offset + length; at++) {
      int digit = text[at] - '0';
      if (digit < 0 || digit > 9) {
        throw NestedText.mismatch();
      }
      value = 10 * value + digit;
    }
    // The lowest value wraps around twice, to itself.
    return isNegative ? -value : value;
  }

  private static Value real(byte[] text, int offset, int length) {
    try {
      return new Value.Real(Double.parseDouble(new String(text, offset, length, ISO_8859_1)));
    } catch (NumberFormatException _) {
      throw NestedText.mismatch();
    }
  }

  private static Value bytes(byte[] text, int offset, int length) {
    if (length < 2 || text[offset] != '\\') {
      throw NestedText.mismatch();
    }
    try {
      return new Value.Blob(
          HexFormat.of().parseHex(new String(text, offset + 2, length - 2, ISO_8859_1)));
    } catch (IllegalArgumentException _) {
      throw NestedText.mismatch();
    }
  }

  private static Value paddedLsn(byte[] text, int offset, int length) {
    String lsn = new String(text, offset, length, ISO_8859_1);
    int slash = lsn.indexOf('/');
    if (slash < 0 || slash > 8 || length > slash + 9) {
      throw NestedText.mismatch();
    }
    return Value.Text.of(
        "0".repeat(8 - slash)
            + lsn.substring(0, slash + 1)
            + "0".repeat(9 + slash - length)
            + lsn.substring(slash + 1));
  }
}

package dev.sluice.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sluice.sql.Value.Blob;
import dev.sluice.sql.Value.Text;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;

/** Functions of text and blobs. Text is counted in code points and blobs in bytes. */
final class TextFunctions {
  /** Nested calls can double a value's size at each level. */
  private static final int MAX_RESULT_BYTES = 64 << 20;

  private static final long FAR = 1L << 61;
  private static final int UUID_LENGTH = 36;

  private TextFunctions() {}

  static Text upper(Value value) {
    return Text.of(Casts.toText(value).toString().toUpperCase(Locale.ROOT));
  }

  static Text lower(Value value) {
    return Text.of(Casts.toText(value).toString().toLowerCase(Locale.ROOT));
  }

  static Text concat(Text left, Text right) {
    checkResultSize((long) left.length() + right.length());
    byte[] joined = new byte[left.length() + right.length()];
    System.arraycopy(left.utf8(), left.offset(), joined, 0, left.length());
    System.arraycopy(right.utf8(), right.offset(), joined, left.length(), right.length());
    return new Text(joined, 0, joined.length);
  }

  static int length(Value value) {
    if (value instanceof Blob blob) {
      return blob.bytes().length;
    }
    Text text = Casts.toText(value);
    int count = 0;
    for (int i = 0; i < text.length(); i++) {
      count += startsCodePoint(text.utf8()[text.offset() + i]) ? 1 : 0;
    }
    return count;
  }

  /** {@code start} counts from 1, or from the end if negative. A negative length looks back. */
  static Value substring(Value value, long start, long length) {
    int size = length(value);
    long anchor = start < 0 ? size + Math.max(start, -FAR) : Math.min(start, FAR) - 1;
    long other = anchor + Math.clamp(length, -2 * FAR, 2 * FAR);
    int from = Math.clamp(Math.min(anchor, other), 0, size);
    int to = Math.clamp(Math.max(anchor, other), 0, size);
    if (value instanceof Blob blob) {
      return new Blob(Arrays.copyOfRange(blob.bytes(), from, to));
    }
    Text text = Casts.toText(value);
    int first = skipCodePoints(text, text.offset(), from);
    return new Text(text.utf8(), first, skipCodePoints(text, first, to - from) - first);
  }

  static int skipCodePoints(Text text, int from, int count) {
    int end = text.offset() + text.length();
    int at = from;
    for (int i = 0; i < count; i++) {
      do {
        at++;
      } while (at < end && !startsCodePoint(text.utf8()[at]));
    }
    return at;
  }

  private static boolean startsCodePoint(byte utf8) {
    return (utf8 & 0xc0) != 0x80;
  }

  /** Where {@code part} first occurs, counting from 1, or 0. */
  static int position(Value whole, Value part) {
    if (whole instanceof Blob a && part instanceof Blob b) {
      return new String(a.bytes(), ISO_8859_1).indexOf(new String(b.bytes(), ISO_8859_1)) + 1;
    }
    String text = Casts.toText(whole).toString();
    int index = text.indexOf(Casts.toText(part).toString());
    return index < 0 ? 0 : text.codePointCount(0, index) + 1;
  }

  static Text trim(Value value, String characters, boolean atStart, boolean atEnd) {
    String text = Casts.toText(value).toString();
    int from = 0;
    int to = text.length();
    while (atStart && from < to && characters.indexOf(text.codePointAt(from)) >= 0) {
      from = text.offsetByCodePoints(from, 1);
    }
    while (atEnd && from < to && characters.indexOf(text.codePointBefore(to)) >= 0) {
      to = text.offsetByCodePoints(to, -1);
    }
    return Text.of(text.substring(from, to));
  }

  /** With an empty target, even a NULL replacement leaves the text as it is. */
  static Value replace(Value value, Value target, Value replacement) {
    if (value instanceof Value.Null || target instanceof Value.Null) {
      return Value.NULL;
    }
    String text = Casts.toText(value).toString();
    String from = Casts.toText(target).toString();
    if (from.isEmpty() || replacement instanceof Value.Null) {
      return from.isEmpty() ? Text.of(text) : Value.NULL;
    }
    String to = Casts.toText(replacement).toString();
    long matches = ((long) text.length() - text.replace(from, "").length()) / from.length();
    checkResultSize(text.length() + matches * (to.length() - from.length()));
    return Text.of(text.replace(from, to));
  }

  static Text hex(Value value) {
    byte[] bytes = Casts.toBytes(value);
    checkResultSize(2L * bytes.length);
    return Text.of(HexFormat.of().withUpperCase().formatHex(bytes));
  }

  static Text base64(Value value) {
    byte[] bytes = Casts.toBytes(value);
    checkResultSize(4L * bytes.length / 3);
    byte[] encoded = Base64.getEncoder().encode(bytes);
    return new Text(encoded, 0, encoded.length);
  }

  static Blob uuidBlob(Value value) {
    String text = Casts.toText(value).toString();
    boolean valid = text.length() == UUID_LENGTH;
    for (int i = 0; valid && i < UUID_LENGTH; i++) {
      boolean hyphen = i == 8 || i == 13 || i == 18 || i == 23;
      valid = hyphen ? text.charAt(i) == '-' : HexFormat.isHexDigit(text.charAt(i));
    }
    if (!valid) {
      throw new EvaluationException("uuid_blob() was given text that is not a hyphenated UUID.");
    }
    return new Blob(HexFormat.of().parseHex(text.replace("-", "")));
  }

  private static void checkResultSize(long bytes) {
    if (bytes > MAX_RESULT_BYTES) {
      throw new EvaluationException(
          "A computed value is larger than the limit of " + (MAX_RESULT_BYTES >> 20) + " MiB.");
    }
  }
}

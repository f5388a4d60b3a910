package dev.sluice.sql.postgres;

import dev.sluice.sql.Value;
import dev.sluice.sql.Value.Text;

/** Postgres's functions on text. */
final class Texts {
  private Texts() {}

  static Value withoutPadding(Value value) {
    Text text = (Text) value;
    int length = text.length();
    while (length > 0 && text.utf8()[text.offset() + length - 1] == ' ') {
      length--;
    }
    return new Text(text.utf8(), text.offset(), length);
  }

  static Value trim(Value value) {
    Text text = (Text) withoutPadding(value);
    int skipped = 0;
    while (skipped < text.length() && text.utf8()[text.offset() + skipped] == ' ') {
      skipped++;
    }
    return new Text(text.utf8(), text.offset() + skipped, text.length() - skipped);
  }

  static Value fit(Value value, int length, boolean padded) {
    String text = value.toString();
    int missing = length - text.codePointCount(0, text.length());
    return Text.of(
        missing < 0
            ? text.substring(0, text.offsetByCodePoints(0, length))
            : text + " ".repeat(padded ? missing : 0));
  }

  static Value concat(Value[] parts) {
    var joined = new StringBuilder();
    for (Value part : parts) {
      joined.append(part instanceof Value.Null ? "" : part);
    }
    return Text.of(joined.toString());
  }

  /** One character at a time, as the C library does, so ß stays ß. */
  static Value mapCase(Value value, boolean upper, boolean beyondAscii) {
    var mapped = new StringBuilder();
    value
        .toString()
        .codePoints()
        .map(c ->
            c >= 0x80 && !beyondAscii
                ? c
                : upper ? Character.toUpperCase(c) : Character.toLowerCase(c))
        .forEach(mapped::appendCodePoint);
    return Text.of(mapped.toString());
  }

  /** Postgres would fail only on the rows that match up to the stray backslash. */
  static Value checkPattern(Value pattern) {
    if (pattern.toString().replace("\\\\", "").endsWith("\\")) {
      throw new Refusal("A LIKE pattern must not end with a lone backslash.");
    }
    return pattern;
  }
}

package dev.sluice.sql.postgres;

import java.util.Locale;

/** A place in the text of a value. */
final class Cursor {
  private final String text;
  private final String expected;
  private int at;

  /** The text is called not a valid {@code expected} if it turns out to be faulty. */
  Cursor(String text, String expected) {
    this.text = text;
    this.expected = expected;
  }

  boolean atEnd() {
    return at == text.length();
  }

  /** The next character, or NUL at the end. */
  char peek() {
    return atEnd() ? 0 : text.charAt(at);
  }

  char take() {
    require(!atEnd());
    return text.charAt(at++);
  }

  boolean atDigit() {
    return peek() >= '0' && peek() <= '9';
  }

  /** Ignores letter case. */
  boolean accept(String wanted) {
    boolean found = text.regionMatches(true, at, wanted, 0, wanted.length());
    at += found ? wanted.length() : 0;
    return found;
  }

  void expect(String wanted) {
    require(accept(wanted));
  }

  /** Returns whether there were any. */
  boolean skipBlanks() {
    int start = at;
    while (ValueText.isBlank(peek())) {
      at++;
    }
    return at > start;
  }

  boolean afterBlank() {
    return at > 0 && ValueText.isBlank(text.charAt(at - 1));
  }

  /** Whether the character comes before the next space. */
  boolean wordHas(char wanted) {
    int space = text.indexOf(' ', at);
    return text.indexOf(wanted, at, space < 0 ? text.length() : space) >= 0;
  }

  /** 1 or -1, or 0 if no sign comes next. */
  int sign() {
    return accept("-") ? -1 : accept("+") ? 1 : 0;
  }

  long digits(int fewest, int most) {
    int start = at;
    long value = 0;
    while (atDigit() && at - start < most) {
      value = Math.addExact(Math.multiplyExact(value, 10), take() - '0');
    }
    require(at - start >= fewest);
    return value;
  }

  /** What a point and digits stand for, or 0 if none come next. */
  double fraction() {
    int start = at;
    if (!accept(".")) {
      return 0;
    }
    require(atDigit());
    while (atDigit()) {
      at++;
    }
    return Double.parseDouble(text.substring(start, at));
  }

  String letters() {
    int start = at;
    while (Character.isLetter(peek())) {
      at++;
    }
    return text.substring(start, at).toLowerCase(Locale.ROOT);
  }

  void require(boolean valid) {
    if (!valid) {
      throw ValueText.invalid(expected);
    }
  }
}

package dev.sluice;

import java.util.Locale;

/** Wording that the commands' reports share. */
final class TerminalText {
  private TerminalText() {}

  static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  /**
   * Keeps line breaks. A name or a value from a database must not be able to drive the terminal.
   */
  static String printable(String text) {
    return text.replaceAll("[\\p{Cc}&&[^\\n]]", " ");
  }
}

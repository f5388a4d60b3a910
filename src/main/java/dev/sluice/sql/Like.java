package dev.sluice.sql;

import dev.sluice.sql.Value.Text;

/** Matches LIKE patterns on UTF-8, in at most length of text times length of pattern steps. */
final class Like {
  private Like() {}

  /** A backslash makes the next character plain. The pattern must not end in a lone one. */
  static boolean matches(Text subject, Text wanted) {
    byte[] text = subject.utf8();
    byte[] pattern = wanted.utf8();
    int textEnd = subject.offset() + subject.length();
    int patternEnd = wanted.offset() + wanted.length();
    int t = subject.offset();
    int p = wanted.offset();
    // Only the latest % is ever retried: whatever an earlier one could skip, it can skip too.
    int retryText = -1;
    int retryPattern = -1;
    while (t < textEnd) {
      int plain = p < patternEnd && pattern[p] == '\\' ? p + 1 : p;
      if (plain == patternEnd && plain > p) {
        throw new EvaluationException("A LIKE pattern must not end with its escape character.");
      }
      if (p < patternEnd && pattern[p] == '%') {
        retryPattern = ++p;
        retryText = t;
      } else if (p < patternEnd && pattern[p] == '_') {
        p++;
        t = TextFunctions.skipCodePoints(subject, t, 1);
      } else if (p < patternEnd && pattern[plain] == text[t]) {
        p = plain + 1;
        t++;
      } else if (retryText >= 0) {
        retryText = TextFunctions.skipCodePoints(subject, retryText, 1);
        t = retryText;
        p = retryPattern;
      } else {
        return false;
      }
    }
    while (p < patternEnd && pattern[p] == '%') {
      p++;
    }
    return p == patternEnd;
  }
}

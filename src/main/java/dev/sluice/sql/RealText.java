package dev.sluice.sql;

import java.math.BigDecimal;
import java.math.MathContext;

/** Writes a real as ECMAScript does. Row ids that clients already hold depend on this form. */
final class RealText {
  private static final int MAX_PLAIN_DIGITS = 21;
  private static final int MAX_LEADING_ZEROS = 5;

  private RealText() {}

  static String of(double value) {
    if (value == 0) {
      return "0";
    }
    String java = Double.toString(value);
    if (java.indexOf('E') < 0) {
      return java.endsWith(".0") ? java.substring(0, java.length() - 2) : java;
    }
    BigDecimal shortest = new BigDecimal(java);
    // Java never gives fewer than two digits, even where one would read back the same.
    BigDecimal oneDigit = shortest.round(new MathContext(1));
    shortest = (oneDigit.doubleValue() == value ? oneDigit : shortest).stripTrailingZeros();
    int point = shortest.precision() - shortest.scale();
    if (point >= -MAX_LEADING_ZEROS && point <= MAX_PLAIN_DIGITS) {
      return shortest.toPlainString();
    }
    return shortest.movePointLeft(point - 1).toPlainString()
        + (point > 0 ? "e+" : "e")
        + (point - 1);
  }
}

package dev.sluice.sql.postgres;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Value;
import java.math.BigDecimal;

/**
 * Maps values to integers and text that {@link Comparison} orders as Postgres orders the values.
 * Two keys are equal in Java exactly when the values are in SQL, so an index can hash them.
 */
final class SortKeys {
  private static final int EXPONENT_BIAS = 500_000;

  private SortKeys() {}

  /** The key by which a term is compared with one of the other type. */
  static Expr of(Term term, Type other) {
    Type type = term.type();
    if (type == Type.DATE && other != Type.DATE) {
      return term.map(
              other,
              "date as timestamp key",
              date -> new Value.Int(Times.startOrLatest(Numbers.integer(date))))
          .expr();
    }
    return switch (type) {
      case FLOAT4, FLOAT8 -> term.map(type, "float key", value -> of(type, value)).expr();
      case NUMERIC, BPCHAR, INTERVAL ->
          term.map(type, type + " key", value -> of(type, value)).expr();
      default -> term.expr();
    };
  }

  static Value of(Type type, Value value) {
    if (value instanceof Value.Array array) {
      return ArrayValues.map(array, element -> of(type, element));
    }
    return switch (type) {
      case FLOAT4, FLOAT8 -> {
        // Adding zero turns -0 into 0. NaN has one bit pattern here, above infinity's.
        long bits = Double.doubleToLongBits(Numbers.real(value) + 0.0);
        yield new Value.Int(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
      }
      case NUMERIC ->
          value instanceof Value.Real(double special)
              ? Value.Text.of(Double.isNaN(special) ? "5" : special > 0 ? "4" : "0")
              : decimal(((Value.Decimal) value).value());
      case INTERVAL -> decimal(new BigDecimal(Intervals.length((Value.Interval) value)));
      case BPCHAR -> Texts.withoutPadding(value);
      default -> value;
    };
  }

  /**
   * The sign, a six-digit exponent and the digits, of which a negative number has the complements.
   */
  private static Value decimal(BigDecimal number) {
    if (number.signum() == 0) {
      return Value.Text.of("2");
    }
    var key = new StringBuilder("3").append(EXPONENT_BIAS + number.precision() - number.scale());
    key.append(number.unscaledValue().abs());
    while (key.charAt(key.length() - 1) == '0') {
      key.setLength(key.length() - 1);
    }
    if (number.signum() < 0) {
      for (int i = 1; i < key.length(); i++) {
        key.setCharAt(i, (char) ('0' + '9' - key.charAt(i)));
      }
      key.append('~').setCharAt(0, '1');
    }
    return Value.Text.of(key.toString());
  }
}

package dev.sluice.sql;

import java.util.function.IntUnaryOperator;

/**
 * SQL as it was taken from a larger file.
 *
 * @param fileOffset maps an offset in the SQL, up to its length, to one in the file
 */
public record SqlText(String sql, IntUnaryOperator fileOffset) {
  public static SqlText of(String sql) {
    return new SqlText(sql, IntUnaryOperator.identity());
  }

  public Span span() {
    return span(0, sql.length());
  }

  Span span(int start, int end) {
    return new Span(fileOffset.applyAsInt(start), fileOffset.applyAsInt(end));
  }
}

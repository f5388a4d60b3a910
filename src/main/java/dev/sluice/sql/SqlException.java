package dev.sluice.sql;

/** A fault in SQL text after which the rest of it cannot be judged. */
public final class SqlException extends RuntimeException {
  private final transient Span span;

  public SqlException(Span span, String message) {
    super(message, null, false, false);
    this.span = span;
  }

  public Span span() {
    return span;
  }
}

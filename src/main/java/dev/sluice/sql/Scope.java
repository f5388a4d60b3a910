package dev.sluice.sql;

/** Supplies the leaves of an expression while it is evaluated. */
@FunctionalInterface
public interface Scope {
  /** For an expression that has only literals. */
  Scope NONE =
      _ -> {
        throw new IllegalStateException("A constant reads no row");
      };

  Value slot(int index);

  /** The parsed document, so that reading several of its members parses it once. */
  default Json document(Expr.RequestData data) {
    throw new IllegalStateException("There is no request to read");
  }
}

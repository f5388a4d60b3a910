package dev.sluice.sql;

/** Supplies the leaves of an expression while it is evaluated. */
public interface Scope {
  Value slot(int index);

  /** The parsed document, so that reading several of its members parses it once. */
  Json document(Expr.RequestData data);
}

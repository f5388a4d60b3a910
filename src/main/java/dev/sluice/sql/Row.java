package dev.sluice.sql;

/** The values that an expression reads, by position. */
@FunctionalInterface
public interface Row extends Scope {
  Value get(int column);

  @Override
  default Value slot(int index) {
    return get(index);
  }

  @Override
  default Json document(Expr.RequestData data) {
    throw new IllegalStateException("An expression over a row reads request data");
  }
}

package dev.sluice.sql;

/** The values that an expression reads, by position. */
@FunctionalInterface
public interface Row extends Scope {
  Value get(int column);

  @Override
  default Value slot(int index) {
    return get(index);
  }
}

package dev.sluice.sql;

/** The values that an expression reads, by position. */
@FunctionalInterface
public interface Row {
  Value get(int column);
}

package dev.sluice.routing;

import dev.sluice.sql.Value;

/**
 * Hashes values so that those which are equal in SQL agree: 1 and 1.0, or 0 and -0. NULL and NaN
 * agree too, as they do under IS.
 */
final class ValueHash {
  private static final long UNKNOWN = 0x5bd1e9955bd1e995L;

  private ValueHash() {}

  static int of(Value value) {
    return scramble(
        switch (value) {
          case Value.Int integer -> integer.value();
          case Value.Text text -> text.hashCode();
          case Value.Real real -> bits(real.value());
          case Value.Null _ -> UNKNOWN;
          case Value.Blob blob -> blob.hashCode();
          case Value.Array array -> {
            long hash = 1;
            for (Value element : array.elements()) {
              hash = 31 * hash + of(element);
            }
            yield hash;
          }
          // Clauses compare these through keys of the other kinds.
          case Value.PostgresValue _ -> UNKNOWN;
        });
  }

  private static long bits(double real) {
    if (Double.isNaN(real)) {
      return UNKNOWN;
    }
    long whole = (long) real;
    return (double) whole == real ? whole : Double.doubleToLongBits(real);
  }

  /** Lets every bit of the number affect every bit of the result. */
  static int scramble(long number) {
    long mixed = (number ^ (number >>> 32)) * 0x9e3779b97f4a7c15L;
    return (int) (((mixed ^ (mixed >>> 29)) * 0xbf58476d1ce4e5b9L) >>> 32);
  }
}

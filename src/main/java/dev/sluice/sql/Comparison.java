package dev.sluice.sql;

import dev.sluice.sql.Value.Blob;
import dev.sluice.sql.Value.Int;
import dev.sluice.sql.Value.Real;
import dev.sluice.sql.Value.Text;
import java.util.Arrays;

/** Orders values: numbers, then text, then blobs. Nothing is converted, so 1 is not '1'. */
public final class Comparison {
  private Comparison() {}

  /** Whether {@code left = right} is true. */
  public static boolean equal(Value left, Value right) {
    return !Casts.isUnknown(left) && !Casts.isUnknown(right) && compare(left, right) == 0;
  }

  /** Neither value may be NULL or NaN. */
  public static int compare(Value left, Value right) {
    if (left instanceof Text a && right instanceof Text b) {
      // UTF-8 sorts by code point.
      return Arrays.compareUnsigned(
          a.utf8(),
          a.offset(),
          a.offset() + a.length(),
          b.utf8(),
          b.offset(),
          b.offset() + b.length());
    }
    if (left instanceof Int a && right instanceof Int b) {
      return Long.compare(a.value(), b.value());
    }
    if (left instanceof Real a && right instanceof Real b) {
      return a.value() == b.value() ? 0 : Double.compare(a.value(), b.value());
    }
    if (left instanceof Int a && right instanceof Real b) {
      return compareExactly(a.value(), b.value());
    }
    if (left instanceof Real a && right instanceof Int b) {
      return -compareExactly(b.value(), a.value());
    }
    if (left instanceof Blob a && right instanceof Blob b) {
      return Arrays.compareUnsigned(a.bytes(), b.bytes());
    }
    if (left instanceof Value.Array a && right instanceof Value.Array b) {
      return compareArrays(a, b);
    }
    if (left instanceof Value.Numeric a) {
      return compareNumeric(a, right);
    }
    if (right instanceof Value.Numeric b) {
      return -compareNumeric(b, left);
    }
    return Casts.isNumber(left) || right instanceof Blob ? -1 : 1;
  }

  private static int compareNumeric(Value.Numeric numeric, Value other) {
    if (other instanceof Value.Numeric || Casts.isNumber(other)) {
      return Decimals.compare(numeric, other);
    }
    return numeric.printed() == null ? -1 : compare(numeric.printed(), other);
  }

  /** Making the integer a real would round it above 2^53, and match it to its neighbours. */
  private static int compareExactly(long integer, double real) {
    if (real >= 0x1p63) {
      return -1;
    }
    long whole = (long) real;
    return integer != whole
        ? Long.compare(integer, whole)
        : (int) Math.signum((double) whole - real);
  }

  /** As Postgres does: by elements, where NULL is the greatest, and then by shape. */
  private static int compareArrays(Value.Array left, Value.Array right) {
    int order =
        Arrays.compare(
            left.elements().toArray(Value[]::new),
            right.elements().toArray(Value[]::new),
            Comparison::compareNullsLast);
    return order != 0 ? order : Arrays.compare(shape(left), shape(right));
  }

  private static int compareNullsLast(Value left, Value right) {
    return left instanceof Value.Null || right instanceof Value.Null
        ? Boolean.compare(left instanceof Value.Null, right instanceof Value.Null)
        : compare(left, right);
  }

  private static int[] shape(Value.Array array) {
    int count = array.dimensions().size();
    var shape = new int[1 + 2 * count];
    shape[0] = count;
    for (int i = 0; i < count; i++) {
      shape[1 + i] = array.dimensions().get(i).length();
      shape[1 + count + i] = array.dimensions().get(i).lowerBound();
    }
    return shape;
  }
}

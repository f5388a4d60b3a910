package dev.sluice.sql;

import dev.sluice.sql.Value.Array;
import java.util.Collection;
import java.util.HashSet;

/** Membership in Postgres arrays, whose elements are equal in SQL only if they are in Java. */
final class ArrayTests {
  private static final int LONGEST_SCANNED = 8;

  private ArrayTests() {}

  static boolean contains(Array whole, Array part) {
    return !part.elements().contains(Value.NULL)
        && searchable(whole, part).containsAll(part.elements());
  }

  static boolean overlap(Array left, Array right) {
    Collection<Value> members = searchable(left, right);
    for (Value element : right.elements()) {
      if (!(element instanceof Value.Null) && members.contains(element)) {
        return true;
      }
    }
    return false;
  }

  /**
   * {@code subject = ANY(array)}, which for an empty array is false even if the subject is NULL.
   */
  static Value any(Value subject, Value collection) {
    if (!(collection instanceof Array array)) {
      return Value.NULL;
    }
    if (subject instanceof Value.Null) {
      return array.elements().isEmpty() ? Casts.FALSE : Value.NULL;
    }
    if (array.elements().contains(subject)) {
      return Casts.TRUE;
    }
    return array.elements().contains(Value.NULL) ? Value.NULL : Casts.FALSE;
  }

  private static Collection<Value> searchable(Array array, Array sought) {
    return Math.min(array.elements().size(), sought.elements().size()) <= LONGEST_SCANNED
        ? array.elements()
        : new HashSet<>(array.elements());
  }
}

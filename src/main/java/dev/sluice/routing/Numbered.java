package dev.sluice.routing;

import java.util.ArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Gives items small numbers, and uses the numbers of removed items again. */
final class Numbered<T> {
  private final ArrayList<@Nullable T> items = new ArrayList<>();
  private int[] free = {};
  private int freeCount;

  int add(T item) {
    if (freeCount == 0) {
      items.add(item);
      return items.size() - 1;
    }
    int number = free[--freeCount];
    items.set(number, item);
    return number;
  }

  /** Returns whether the item had that number. */
  boolean remove(int number, T item) {
    if (number >= items.size() || !item.equals(items.get(number))) {
      return false;
    }
    items.set(number, null);
    if (freeCount == free.length) {
      free = Arrays.copyOf(free, 2 * freeCount + 1);
    }
    free[freeCount++] = number;
    if (freeCount == items.size()) {
      items.clear();
      items.trimToSize();
      free = new int[0];
      freeCount = 0;
    }
    return true;
  }

  @Nullable T get(int number) {
    return items.get(number);
  }

  /** Every number in use is below this, which is 0 if there is none. */
  int limit() {
    return items.size();
  }
}

package dev.sluice.store.postgres;

import dev.sluice.store.StoreKey;
import java.util.Collection;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/** Turns one field of many records into an array, which the driver sends as a binary parameter. */
final class Columns {
  private Columns() {}

  static byte[][] keys(Collection<StoreKey> keys) {
    return bytes(keys, StoreKey::bytes);
  }

  static <T> byte[][] bytes(Collection<T> records, Function<T, byte[]> field) {
    byte[][] column = new byte[records.size()][];
    int i = 0;
    for (T record : records) {
      column[i++] = field.apply(record);
    }
    return column;
  }

  static <T> long[] longs(Collection<T> records, ToLongFunction<T> field) {
    long[] column = new long[records.size()];
    int i = 0;
    for (T record : records) {
      column[i++] = field.applyAsLong(record);
    }
    return column;
  }

  static <T> int[] ints(Collection<T> records, ToIntFunction<T> field) {
    int[] column = new int[records.size()];
    int i = 0;
    for (T record : records) {
      column[i++] = field.applyAsInt(record);
    }
    return column;
  }

  static <T> Boolean[] booleans(Collection<T> records, Predicate<T> field) {
    return records.stream().map(field::test).toArray(Boolean[]::new);
  }
}

package dev.sluice.replication;

import dev.sluice.store.StoreKey;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One place that a row is in: a bucket under a row id, or a lookup with a value.
 *
 * @param value the row id, or the lookup's value
 * @param fromOp the op id that began a lookup entry; not part of equality
 */
record Placement(StoreKey key, byte[] value, long fromOp) {
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Placement that
        && key.equals(that.key)
        && Arrays.equals(value, that.value);
  }

  @Override
  public int hashCode() {
    return 31 * key.hashCode() + Arrays.hashCode(value);
  }
}

package dev.sluice.routing;

import dev.sluice.sql.Comparison;
import dev.sluice.sql.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A test of one subject that an index can answer. */
sealed interface Trigger {
  Subject subject();

  /** Fires if a part of the subject has one of these {@link ValueHash hashes}. */
  record Keys(Subject subject, int[] hashes) implements Trigger {
    static Keys of(Subject subject, List<Value> values) {
      var hashes = new int[values.size()];
      for (int i = 0; i < hashes.length; i++) {
        hashes[i] = ValueHash.of(values.get(i));
      }
      return new Keys(subject, hashes);
    }
  }

  /** Fires if the subject is at or between the bounds. A null bound is no bound. */
  record Range(Subject subject, @Nullable Value low, @Nullable Value high) implements Trigger {
    Range intersect(Range other) {
      boolean keepsLow =
          other.low == null || (low != null && Comparison.compare(low, other.low) > 0);
      boolean keepsHigh =
          other.high == null || (high != null && Comparison.compare(high, other.high) < 0);
      return new Range(subject, keepsLow ? low : other.low, keepsHigh ? high : other.high);
    }

    /** Whether a low bound is not above a high one. */
    static boolean inOrder(@Nullable Value low, @Nullable Value high) {
      return low == null || high == null || Comparison.compare(low, high) <= 0;
    }
  }
}

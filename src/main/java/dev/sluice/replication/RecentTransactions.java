package dev.sluice.replication;

import java.time.Duration;
import java.util.stream.IntStream;

/** The latest streamed transactions, which queries on the source may not see yet. */
final class RecentTransactions {
  private static final int CAPACITY = 4096;

  /** Ids wrap around, so an old one could be mistaken for one that has yet to finish. */
  private static final long MAX_AGE_NANOS = Duration.ofMinutes(10).toNanos();

  private final long[] ids = new long[CAPACITY];
  private final long[] times = new long[CAPACITY];
  private long count;

  void add(long transactionId) {
    int slot = (int) (count++ % CAPACITY);
    ids[slot] = transactionId;
    times[slot] = System.nanoTime();
  }

  long[] ids() {
    long now = System.nanoTime();
    return IntStream.range(0, (int) Math.min(count, CAPACITY))
        .filter(slot -> now - times[slot] < MAX_AGE_NANOS)
        .mapToLong(slot -> ids[slot])
        .toArray();
  }
}

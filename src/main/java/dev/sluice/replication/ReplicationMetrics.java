package dev.sluice.replication;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Replication's meters. They cost next to nothing until a registry is added to the global one. */
final class ReplicationMetrics {
  static final Counter ROWS =
      counter("powersync.rows.replicated", "Rows read, by snapshot and stream");
  static final Counter BYTES =
      counter("powersync.data.replicated.bytes", "Bytes of rows read from the source, roughly");
  static final Counter TRANSACTIONS =
      counter("powersync.transactions.replicated", "Source commits seen");
  static final Counter BATCHES =
      counter("powersync.chunks.replicated", "Batches taken from the change stream");
  static final Timer COMMIT = histogram("sluice.commit", "Time to store a batch");
  static final Timer DELAY =
      histogram(
          "sluice.replication.delay",
          "Time from a batch's oldest source commit until it is stored");
  static final AtomicLong RETAINED_BYTES = new AtomicLong();

  static {
    Gauge.builder("sluice.slot.retained.bytes", RETAINED_BYTES::get)
        .description("WAL that the source keeps for the slot, as the leader last saw it")
        .register(Metrics.globalRegistry);
  }

  private ReplicationMetrics() {}

  static void count(List<TransactionPart> batch) {
    long rows = 0;
    long bytes = 0;
    long transactions = 0;
    for (TransactionPart part : batch) {
      if (part.begin() != null) {
        rows += part.changes().size();
        bytes += part.bytes();
        transactions += part.end() == 0 ? 0 : 1;
      }
    }
    ROWS.increment((double) rows);
    BYTES.increment((double) bytes);
    TRANSACTIONS.increment((double) transactions);
    BATCHES.increment(rows > 0 ? 1 : 0);
  }

  private static Counter counter(String name, String description) {
    return Counter.builder(name).description(description).register(Metrics.globalRegistry);
  }

  private static Timer histogram(String name, String description) {
    return Timer.builder(name)
        .description(description)
        .serviceLevelObjectives(
            LongStream.of(1, 2, 5, 10, 25, 50, 100, 250, 500, 1_000, 5_000, 30_000)
                .mapToObj(Duration::ofMillis)
                .toArray(Duration[]::new))
        .register(Metrics.globalRegistry);
  }
}

package dev.sluice.sync;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Metrics;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** What this process's streams add up to. */
final class SyncMetrics {
  static final AtomicInteger STREAMS = new AtomicInteger();
  static final LongAdder OPERATIONS = new LongAdder();
  static final Counter SYNCED_BYTES =
      Counter.builder("powersync.data.synced.bytes")
          .description("Bytes sent to clients, before compression")
          .register(Metrics.globalRegistry);
  static final Counter SENT_BYTES =
      Counter.builder("powersync.data.sent.bytes")
          .description("Bytes sent to clients, after compression")
          .register(Metrics.globalRegistry);

  private SyncMetrics() {}

  /** Makes the meters show before the first stream. */
  static void register() {
    FunctionCounter.builder("powersync.operations.synced", OPERATIONS, LongAdder::doubleValue)
        .description("Operations sent to clients")
        .register(Metrics.globalRegistry);
    Gauge.builder("powersync.concurrent.connections", STREAMS::get)
        .description("Open streams")
        .register(Metrics.globalRegistry);
  }
}

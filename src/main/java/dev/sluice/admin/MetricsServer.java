package dev.sluice.admin;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.replication.ReadProgress;
import dev.sluice.replication.Replicator;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreSizes;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Serves {@code /metrics} for Prometheus, on a port of its own and without authentication. */
public final class MetricsServer implements AutoCloseable {
  private static final Duration SIZES_REUSE = Duration.ofMinutes(1);

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final HTTPServer server;

  /** Counts from now on, and so comes before whatever it measures is started. */
  public MetricsServer(InetSocketAddress address) throws IOException {
    server =
        HTTPServer.builder()
            .inetAddress(address.getAddress())
            .port(address.getPort())
            .registry(registry.getPrometheusRegistry())
            .buildAndStart();
    Metrics.addRegistry(registry);
    new JvmMemoryMetrics().bindTo(registry);
  }

  /** Adds the gauges, which any process can read. */
  public void watch(Replicator replicator, LogStore store) {
    gauge(
        "powersync.replication.lag.seconds",
        "Age of the oldest source commit that is not yet in a checkpoint",
        () -> replicator.status().lag().toMillis() / 1000.0);
    gauge(
        "sluice.replication.healthy",
        "1 while replication has no fatal problem",
        () -> replicator.status().isHealthy() ? 1 : 0);
    gauge(
        "sluice.replication.leader",
        "1 while this process replicates",
        () -> replicator.holdsLease() ? 1 : 0);
    Supplier<Stream<ReadProgress>> reads = () -> replicator.status().reads().stream();
    gauge("sluice.snapshot.tables", "Tables being read", () -> reads.get().count());
    gauge(
        "sluice.snapshot.progress.ratio",
        "Progress of the least advanced read",
        () -> reads.get().mapToDouble(ReadProgress::fraction).min().orElse(1));
    gauge(
        "sluice.snapshot.seconds.left",
        "Time left of the longest read",
        () ->
            reads
                .get()
                .map(ReadProgress::timeLeft)
                .filter(Objects::nonNull)
                .mapToLong(Duration::toSeconds)
                .max()
                .orElse(0));
    LoadingCache<LogStore, StoreSizes> sizes =
        Caffeine.newBuilder().refreshAfterWrite(SIZES_REUSE).build(LogStore::sizes);
    gauge(
        "powersync.operation.storage.size.bytes",
        "Size of the bucket logs",
        () -> sizes.get(store).chunks());
    gauge(
        "powersync.parameter.storage.size.bytes",
        "Size of the lookups",
        () -> sizes.get(store).lookups());
    gauge(
        "powersync.replication.storage.size.bytes",
        "Size of the row state",
        () -> sizes.get(store).rowState());
  }

  private void gauge(String name, String description, Supplier<Number> value) {
    Gauge.builder(name, value).description(description).register(registry);
  }

  @Override
  public void close() {
    server.close();
    Metrics.removeRegistry(registry);
  }
}

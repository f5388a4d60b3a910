package dev.sluice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MetricsIT {
  @AutoClose private final TestDatabase source = TestPostgres.shared().newDatabase();
  @AutoClose private final TestDatabase store = TestPostgres.shared().newDatabase();
  private final int port = TestPostgres.freePort();

  @Test
  void countsWhatHappensUnderPowerSyncsNames() {
    source.execute(
        """
        CREATE TABLE notes (id int PRIMARY KEY); INSERT INTO notes VALUES (1), (2);
        CREATE PUBLICATION powersync FOR ALL TABLES
        """);
    try (var sluice =
            SluiceProcess.configure(
                    source.uri(), store.uri(), "telemetry: { prometheus_port: " + port + " }")
                .start();
        var client = ModelClient.of(sluice, "ann")) {
      sluice.awaitActive(
          sluice.deploy(
              "{config: {edition: 3}, streams: {notes: {auto_subscribe: true, query: SELECT * FROM notes}}}"));
      client.connect().awaitFirstSync();
      source.execute("INSERT INTO notes VALUES (3)");

      SluiceProcess.eventually()
          .untilAsserted(() -> {
            Map<String, Double> metrics = scrape();
            assertThat(metrics)
                .containsAllEntriesOf(
                    Map.of(
                        "powersync_rows_replicated_total", 3.0,
                        "powersync_replication_lag_seconds", 0.0,
                        "sluice_replication_healthy", 1.0,
                        "sluice_replication_leader", 1.0));
            assertThat(
                    List.of(
                        "powersync_data_replicated_bytes_total",
                        "powersync_transactions_replicated_total",
                        "powersync_chunks_replicated_total",
                        "powersync_operation_storage_size_bytes",
                        "powersync_parameter_storage_size_bytes",
                        "powersync_replication_storage_size_bytes",
                        "sluice_commit_seconds_bucket{le=\"30.0\"}",
                        "sluice_replication_delay_seconds_count"))
                .allSatisfy(name -> assertThat(metrics.get(name)).as(name).isPositive());
            assertThat(metrics).containsKey("sluice_slot_retained_bytes");
          });
      assertThat(sluice.get("/metrics").status()).isEqualTo(404);
    }
  }

  private Map<String, Double> scrape() throws IOException {
    try (InputStream body =
        URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .collect(
              toMap(
                  line -> line.substring(0, line.lastIndexOf(' ')),
                  line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
    }
  }
}

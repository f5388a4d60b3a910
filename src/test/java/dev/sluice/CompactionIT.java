package dev.sluice;

import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Compaction with default settings, and with nobody asking for it. */
class CompactionIT {
  private static final int ROWS = 1_000;
  private static final String CONFIG =
      """
      config:
        edition: 3
      streams:
        notes:
          auto_subscribe: true
          query: SELECT * FROM notes
      """;

  @AutoClose private final TestDatabase source = TestPostgres.shared().newDatabase();
  @AutoClose private final TestDatabase store = TestPostgres.shared().newDatabase();

  @Test
  void newClientDownloadsLittleMoreThanTheRowsEvenIfAnOldOneWasNeverRewritten() {
    source.execute(
        """
        CREATE TABLE notes (id int PRIMARY KEY, version int, body text);
        INSERT INTO notes SELECT n, 0, md5(n::text) FROM generate_series(1, %d) n;
        CREATE PUBLICATION powersync FOR ALL TABLES
        """
            .formatted(ROWS));
    try (var sluice = SluiceProcess.start(source.uri(), store.uri());
        var connected = ModelClient.of(sluice, "ann");
        var offline = ModelClient.of(sluice, "ann")) {
      sluice.awaitActive(sluice.deploy(CONFIG));
      long freshDownload = downloadBytes(sluice);
      long freshStorage = storedBytes();
      connected.connect().awaitFirstSync();

      rewriteAllButTheFirstRow(50);
      offline.connect().awaitFirstSync().close();
      rewriteAllButTheFirstRow(50);
      eventually().until(() -> connected.values("notes", "version").contains("100"));

      eventually().until(() -> storedBytes() <= 2 * freshStorage);
      eventually()
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> downloadBytes(sluice) <= 2 * freshDownload);
      offline.connect();
      List<String> expected =
          source
              .jdbc()
              .sql("SELECT version FROM notes ORDER BY id::text COLLATE \"C\"")
              .query(String.class)
              .list();
      for (ModelClient client : List.of(connected, offline)) {
        eventually()
            .untilAsserted(() -> assertThat(client.values("notes", "version")).isEqualTo(expected));
      }
    }
  }

  private void rewriteAllButTheFirstRow(int times) {
    for (int i = 0; i < times; i++) {
      source.execute("UPDATE notes SET version = version + 1, body = md5(body) WHERE id > 1");
    }
  }

  private long storedBytes() {
    return store
        .jdbc()
        .sql("SELECT sum(length(body)) FROM sluice.chunks")
        .query(Long.class)
        .single();
  }

  private static long downloadBytes(SluiceProcess sluice) {
    var bytes = new AtomicLong();
    try (var client =
        ModelClient.of(sluice, "bob").onLine(line -> bytes.addAndGet(line.toString().length()))) {
      assertThat(client.connect().awaitFirstSync().rows("notes")).hasSize(ROWS);
    }
    return bytes.get();
  }
}

package dev.sluice;

import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import dev.sluice.testing.ModelDevice;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;

/**
 * Transactions much larger than the heap reach clients whole, with no restart. For the full size,
 * run with {@code -Dsluice.giant.rows=5000000 -Dsluice.giant.files=80}.
 */
class GiantTransactionIT {
  private static final int USERS = 1_000;
  private static final int ROWS = Integer.getInteger("sluice.giant.rows", 400_000);
  private static final int FILES = Integer.getInteger("sluice.giant.files", 28);
  private static final int FILE_BYTES = 10 << 20;
  private static final String CONFIG =
      """
      config:
        edition: 3
      streams:
        own:
          auto_subscribe: true
          queries:
            - SELECT id FROM readings WHERE owner = auth.user_id()
            - SELECT id, version, body FROM files WHERE owner = auth.user_id()
      """;

  @Test
  void manyRowsAndLargeRowsFitASmallHeap() {
    Set<String> states = Collections.synchronizedSet(new LinkedHashSet<>());
    try (var source = TestPostgres.shared().newDatabase();
        var store = TestPostgres.shared().newDatabase();
        var sluice =
            SluiceProcess.configure(
                source.uri(),
                store.uri(),
                "",
                "-XX:-UseSerialGC",
                "@" + Path.of("bin/jvm.options").toAbsolutePath(),
                "-Xmx256m");
        var client =
            ModelClient.of(sluice, "user0").onCheckpoint(device -> states.add(state(device)))) {
      // The client's four files are spread over the transaction, as are its readings.
      source.execute(
          """
          CREATE TABLE readings (id int PRIMARY KEY, owner text);
          CREATE TABLE noise AS SELECT string_agg(md5(n::text), '') AS body FROM generate_series(1, %d) n;
          CREATE TABLE files (id int PRIMARY KEY, owner text, version int, body text);
          ALTER TABLE files ALTER body SET STORAGE EXTERNAL;
          INSERT INTO files SELECT n, 'user' || n %% %d, 1, body || n %% 10 FROM generate_series(1, %d) n, noise;
          CREATE PUBLICATION powersync FOR ALL TABLES
          """
              .formatted(FILE_BYTES / 32, FILES / 4, FILES));
      sluice.start().awaitActive(sluice.deploy(CONFIG));
      client.connect().awaitFirstSync();
      ConditionFactory patiently =
          eventually()
              .atMost(Duration.ofMinutes(20))
              .failFast(() -> assertThat(client.isConnected()).as(sluice::log).isTrue());

      source.execute(
          "INSERT INTO readings SELECT n, 'user' || n %% %d FROM generate_series(1, %d) n"
              .formatted(USERS, ROWS));
      patiently.until(() -> !client.rows("readings").isEmpty());
      source.execute("DELETE FROM readings");
      patiently.until(() -> client.rows("readings").isEmpty());
      source.execute("UPDATE files SET version = 2, body = 'b' || left(body, -1)");
      patiently.until(() -> client.values("files", "version").contains("2"));
      source.execute("UPDATE files SET version = 3");
      patiently.until(() -> client.values("files", "version").contains("3"));

      assertThat(states)
          .containsExactly(
              "0 [1, 1, 1, 1]", ROWS / USERS + " [1, 1, 1, 1]", "0 [2, 2, 2, 2]", "0 [3, 3, 3, 3]");
      assertThat(client.values("files", "body"))
          .allMatch(body -> body.length() == FILE_BYTES + 1, "has 10 MB");
      assertThat(client.isConnected()).isTrue();
      assertThat(sluice.log()).doesNotContain("ERROR");
    }
  }

  private static String state(ModelDevice device) {
    return device.rows("readings").size()
        + " "
        + device.rows("files").stream().map(row -> row.get("version")).toList();
  }
}

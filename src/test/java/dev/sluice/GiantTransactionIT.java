package dev.sluice;

import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import dev.sluice.testing.ModelDevice;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestPostgres;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Transactions much larger than the heap reach clients whole, with no restart. */
class GiantTransactionIT {
  private static final int USERS = 1_000;
  private static final int ROWS_EACH = 1_000;
  private static final int FILES = 80;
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
  void millionDeletesAndLargeUpdatesFitASmallHeap() {
    Set<String> states = Collections.synchronizedSet(new LinkedHashSet<>());
    try (var source = TestPostgres.shared().newDatabase();
        var store = TestPostgres.shared().newDatabase();
        var sluice =
            SluiceProcess.configure(
                source.uri(), store.uri(), "", "-Xmx256m", "-XX:+ExitOnOutOfMemoryError");
        var client =
            ModelClient.of(sluice, "user0").onCheckpoint(device -> states.add(state(device)))) {
      // The client's four files are spread over the transaction, as are its readings.
      source.execute(
          """
          CREATE TABLE readings (id int PRIMARY KEY, owner text);
          INSERT INTO readings SELECT n, 'user' || n %% %d FROM generate_series(1, %d) n;
          CREATE TABLE files (id int PRIMARY KEY, owner text, version int, body text);
          INSERT INTO files SELECT n, 'user' || n %% 20, 1, repeat(md5(n::text), 131072) FROM generate_series(1, %d) n;
          CREATE PUBLICATION powersync FOR ALL TABLES
          """
              .formatted(USERS, USERS * ROWS_EACH, FILES));
      sluice.start().awaitActive(sluice.deploy(CONFIG));
      client.connect().awaitFirstSync();

      source.execute("DELETE FROM readings");
      eventually().until(() -> client.rows("readings").isEmpty());
      source.execute("UPDATE files SET version = 2, body = repeat(md5(id || 'b'), 131072)");
      eventually().until(() -> client.values("files", "version").contains("2"));
      source.execute("UPDATE files SET version = 3");
      eventually().until(() -> client.values("files", "version").contains("3"));

      assertThat(states)
          .containsExactly(
              "1000 [1, 1, 1, 1]", "0 [1, 1, 1, 1]", "0 [2, 2, 2, 2]", "0 [3, 3, 3, 3]");
      assertThat(client.values("files", "body"))
          .allMatch(body -> body.length() == 4 << 20, "has 4 MB");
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

package dev.sluice;

import static dev.sluice.testing.SluiceProcess.eventually;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import dev.sluice.testing.ModelDevice;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.StoreKind;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import dev.sluice.testing.TestStorage;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import tools.jackson.databind.JsonNode;

/** Money moves between accounts while the service snapshots, is killed, and starts again. */
class BankTransfersIT {
  private static final int ACCOUNTS = 6_000;
  private static final long TOTAL = 100L * ACCOUNTS;
  private static final String CONFIG =
      """
      config:
        edition: 3
      streams:
        accounts:
          auto_subscribe: true
          query: SELECT id, balance FROM accounts WHERE branch IN (SELECT id FROM branches)
      initial_snapshot_filters:
        accounts:
          # Keeps every row, but holds the read at one of them, so that the kill comes in the middle.
          sql: >-
            CASE WHEN id = 5000 AND current_query() LIKE 'COPY%'
            THEN pg_advisory_xact_lock_shared(7) IS NOT NULL ELSE true END
      """;

  @AutoClose private final TestDatabase source = TestPostgres.shared().newDatabase();
  @AutoClose private TestStorage store;
  private final AtomicBoolean isOpen = new AtomicBoolean(true);
  private final AtomicBoolean hasBeenKilled = new AtomicBoolean();

  /** MongoDB gets a lighter load, since on some processors the tests have to emulate it. */
  @ParameterizedTest
  @CsvSource({"POSTGRES, 3, 4000, 0.03", "MONGODB, 1, 50, 0.1"})
  void everyCheckpointHoldsTheSameTotal(StoreKind kind, int restarts, int widest, double pause)
      throws Exception {
    store = kind.newStorage();
    // The padding makes the table many chunks long.
    source.execute(
        """
        CREATE TABLE branches (id int PRIMARY KEY); INSERT INTO branches SELECT generate_series(0, 9);
        CREATE TABLE accounts (id int PRIMARY KEY, branch int, balance bigint, pad text) WITH (fillfactor = 10);
        INSERT INTO accounts SELECT n, n %% 10, 100, repeat('x', 600) FROM generate_series(1, %d) n;
        CREATE PUBLICATION powersync FOR ALL TABLES
        """
            .formatted(ACCOUNTS));
    var transfers =
        CompletableFuture.runAsync(() -> transfer(widest, pause), Thread.ofPlatform()::start);
    try (var sluice = SluiceProcess.start(source.uri(), store.uri());
        var client = ModelClient.of(sluice, "auditor").onCheckpoint(BankTransfersIT::assertTotal)) {
      client.stayConnected();
      try (Connection blocker = source.dataSource().getConnection()) {
        blocker.createStatement().execute("SELECT pg_advisory_lock(7)");
        sluice.deploy(CONFIG);
        eventually().until(() -> isReadHeld() && storedRows() > 600);
        sluice.kill();
      }
      assertThat(storedRows()).as("rows read before the kill").isLessThan(ACCOUNTS);
      hasBeenKilled.set(true);
      for (int kills = 0; kills < restarts; kills++) {
        int before = client.checkpoints();
        sluice.start();
        eventually().until(() -> client.checkpoints() > before + 5);
        sluice.kill();
      }
      sluice.start();
      isOpen.set(false);
      transfers.get();

      var expected =
          new HashSet<>(
              source
                  .jdbc()
                  .sql("SELECT id || ':' || balance FROM accounts")
                  .query(String.class)
                  .list());
      eventually().until(() -> balances(client).equals(expected));
      try (var newcomer = ModelClient.of(sluice, "auditor").bson(true).connect().awaitFirstSync()) {
        assertThat(balances(newcomer)).isEqualTo(expected);
      }
    } finally {
      isOpen.set(false);
    }
  }

  private boolean isReadHeld() {
    String waiting =
        "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
    return source.jdbc().sql(waiting).query(Boolean.class).single();
  }

  private long storedRows() {
    return store.count("row_states");
  }

  private static Set<String> balances(ModelClient client) {
    return client.rows("accounts").stream()
        .map(row -> row.get("id") + ":" + row.get("balance"))
        .collect(toSet());
  }

  private static void assertTotal(ModelDevice device) {
    List<JsonNode> accounts = device.rows("accounts");
    assertThat(accounts.size()).isEqualTo(ACCOUNTS);
    assertThat(accounts.stream().mapToLong(row -> row.get("balance").asLong()).sum())
        .isEqualTo(TOTAL);
  }

  /** Some transfers also move an account to another bucket, and a few span several batches. */
  private void transfer(int widest, double pause) {
    var random = new Random(1);
    try (var connection =
        new SingleConnectionDataSource(source.dataSource().getConnection(), true)) {
      var jdbc = new JdbcTemplate(connection);
      for (int n = 1; isOpen.get(); n++) {
        int width = n % 100 == 0 && hasBeenKilled.get() ? widest : 1;
        jdbc.execute(
            """
            UPDATE accounts SET balance = balance - %1$d WHERE id BETWEEN %2$d AND %2$d + %4$d;
            UPDATE accounts SET balance = balance + %1$d, branch = (branch + %5$d) %% 10 WHERE id BETWEEN %3$d AND %3$d + %4$d;
            SELECT pg_sleep(%6$s)
            """
                .formatted(
                    random.nextInt(50),
                    1 + random.nextInt(ACCOUNTS - width),
                    1 + random.nextInt(ACCOUNTS - width),
                    width - 1,
                    random.nextInt(2),
                    pause));
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}

package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** No synced table changes. The rig's source and store share a server. */
class IdleSourceTest {
  private static final int NOISE_MEGABYTES = Integer.getInteger("sluice.noise.megabytes", 20);

  @AutoClose private final Rig rig = new Rig();

  @BeforeEach
  void createTable() {
    rig.app.execute(
        "CREATE TABLE notes (id int PRIMARY KEY); DROP PUBLICATION powersync; CREATE PUBLICATION powersync FOR TABLE notes");
  }

  @Test
  void logOfOtherTablesAndDatabasesIsLetGo() {
    rig.serve("SELECT * FROM notes");
    try (TestDatabase elsewhere = TestPostgres.shared().newDatabase()) {
      for (TestDatabase busy : List.of(rig.app, elsewhere)) {
        busy.execute(
            "CREATE TABLE noise AS SELECT repeat('x', 1000) FROM generate_series(1, %d)"
                .formatted(NOISE_MEGABYTES * 1000));
        long written = number("SELECT pg_current_wal_lsn() - '0/0'");
        Rig.eventually(() -> {
          // A slot restarts from a record of the running transactions. Postgres writes one every 15
          // s.
          busy.execute("CHECKPOINT");
          assertThat(
                  number(
                      "SELECT restart_lsn - '0/0' FROM pg_replication_slots WHERE database = current_database()"))
              .isGreaterThanOrEqualTo(written);
        });
      }
    }
  }

  @Test
  void storedPositionsDoNotFeedOnEachOther() {
    rig.heartbeat = Duration.ofMillis(500);
    rig.serve("SELECT * FROM notes");
    long start = System.nanoTime();
    long sequence = rig.store.progress().sequence();
    Rig.eventually(() -> assertThat(rig.store.progress().sequence()).isGreaterThan(sequence + 4));
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThan(rig.heartbeat.multipliedBy(3));
  }

  private long number(String query) {
    return rig.app.jdbc().sql(query).query(Long.class).single();
  }
}

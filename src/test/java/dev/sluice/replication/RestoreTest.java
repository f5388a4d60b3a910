package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Hooks;
import dev.sluice.testing.TestPostgres;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The source is put back to a copy of its files, which holds the slot too. */
class RestoreTest {
  private static final String ORDERS = "SELECT * FROM orders";

  @AutoClose private static final TestPostgres SERVER = TestPostgres.startOwn(Map.of());
  @AutoClose private final Rig rig = new Rig(SERVER);

  @BeforeEach
  void serve() {
    rig.longestRetry = Duration.ofMillis(200);
    rig.app.execute(
        "CREATE TABLE orders (id int PRIMARY KEY, item text); INSERT INTO orders VALUES (1, 'tea')");
    rig.serve(ORDERS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void restoreIsNoticedEvenAfterTheSourceHasWrittenPastTheStoredPosition(boolean sameTable) {
    rig.stop();
    SERVER.backUp();
    rig.start();
    rig.app.execute("INSERT INTO orders VALUES (2, 'undone'); DELETE FROM orders WHERE id = 1");
    List<String> before = rig.rows("ann");
    rig.stop();

    SERVER.restore();
    if (sameTable) {
      rig.app.execute("INSERT INTO orders VALUES (3, 'new')");
    }
    rig.app.execute("SELECT pg_switch_wal()");
    rig.checkpoints.removeIf(old -> old.op() != rig.checkpoint().op());
    rig.start();

    assertThat(rig.history("ann")).containsExactly(before, rig.expected("orders", ORDERS));
  }

  @Test
  void transactionStoredInPartAndThenUndoneIsNeverShown() {
    List<String> before = rig.rows("ann");
    rig.stop();
    SERVER.backUp();
    rig.app.execute("INSERT INTO orders SELECT n, 'undone' FROM generate_series(2, 100) n");
    rig.hooks.before(
        "commit",
        () -> {
          if (rig.store.progress().partialTransaction() != 0) {
            Hooks.CRASH.run();
          }
        });
    rig.start();
    Rig.eventually(() -> assertThat(rig.store.progress().partialTransaction()).isPositive());
    rig.stop();
    rig.hooks.clear();

    SERVER.restore();
    rig.app.execute("SELECT pg_switch_wal()");
    rig.start();

    assertThat(rig.history("ann")).containsExactly(before);
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "true, true"})
  void rowFetchedAheadOfTheStreamIsKeptOnlyIfItsWriteStands(boolean isUndone, boolean writesOn) {
    String query = "SELECT * FROM orders WHERE item <> 'hidden'";
    rig.app.execute("ALTER TABLE orders ADD note text");
    rig.deploy(query);
    rig.catchUp();
    storeOnlyAFetchOfALaterState();

    if (isUndone) {
      SERVER.restore();
    }
    if (writesOn) {
      rig.app.execute("SELECT pg_switch_wal()");
    }
    rig.start();

    assertThat(rig.rows("ann")).isEqualTo(rig.expected("orders", query));
    assertThat(rig.hooks.calls("createSlot")).isEqualTo(isUndone ? 2 : 1);
  }

  @Test
  void fetchedRowThatAFilterExcludedComesInIfThatStateIsUndone() {
    String query = "SELECT * FROM orders WHERE item <> 'hidden'";
    rig.app.execute("ALTER TABLE orders ADD note text");
    rig.deployText(
        Rig.config(query) + "initial_snapshot_filters:\n  orders:\n    sql: item <> 'oil'\n");
    rig.catchUp();
    storeOnlyAFetchOfALaterState();

    SERVER.restore();
    rig.start();

    assertThat(rig.rows("ann")).isEqualTo(rig.expected("orders", query));
  }

  /** Leaves replication stopped, and a backup in which order 2 has just become jam. */
  private void storeOnlyAFetchOfALaterState() {
    rig.app.execute(
        "INSERT INTO orders VALUES (2, 'hidden', %s)".formatted(Rig.largeText("'a'", 9000)));
    rig.catchUp();
    rig.stop();
    // With more changes than a batch takes, so that no later transaction is stored beside it.
    rig.app.execute(
        "UPDATE orders SET item = 'jam' WHERE id = 2; INSERT INTO orders SELECT generate_series(3, 20)");
    SERVER.backUp();
    // The writer stores what the fetch finds, and gets no further.
    rig.hooks.before("fetch", () -> rig.app.execute("UPDATE orders SET item = 'oil' WHERE id = 2"));
    rig.hooks.after("fetch", () -> rig.hooks.after("commit", Hooks.CRASH));
    rig.hooks.before("check", () -> assertThat(rig.hooks.calls("fetch")).isZero());
    rig.start();
    Rig.eventually(() -> assertThat(rig.store.progress().aheadUntil()).isPositive());
    rig.stop();
    rig.hooks.clear();
  }

  /** A slot's position on disk is older than the one confirmed, as after a restore. */
  @Test
  void restartOfTheSourceReadsNothingAgain() {
    rig.app.execute("INSERT INTO orders VALUES (2, 'jam')");
    rig.catchUp();

    SERVER.restart(Map.of());
    rig.app.execute("INSERT INTO orders VALUES (3, 'oil')");

    Rig.eventually(() -> assertThat(rig.view.operations("ann", rig.checkpoint())).hasSize(3));
    assertThat(rig.tablesRead).containsExactly("orders");
  }
}

package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.store.StoreKey;
import dev.sluice.testing.Hooks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The streams here select every row, so whatever is missing was left out by a filter. */
class SnapshotFilterTest {
  private static final String TASKS = "SELECT * FROM tasks";

  @AutoClose private final Rig rig = new Rig();

  private static String filters(String... patternsAndSql) {
    var yaml = new StringBuilder("initial_snapshot_filters:\n");
    for (int i = 0; i < patternsAndSql.length; i += 2) {
      yaml.append(
          "  \"%s\":\n    sql: |\n      %s\n".formatted(patternsAndSql[i], patternsAndSql[i + 1]));
    }
    return yaml.toString();
  }

  private void serve(String yaml) {
    rig.start();
    rig.deployText(yaml);
    rig.catchUp();
  }

  private void createTasks(int rows) {
    rig.app.execute(
        """
        CREATE TABLE tasks (id int PRIMARY KEY, rank int, body text);
        INSERT INTO tasks SELECT n, n %% 10 FROM generate_series(1, %d) n
        """
            .formatted(rows));
  }

  /** Enough pages for several chunks. The padding is not synced. */
  private void createLargeTasks() {
    rig.app.execute(
        """
        CREATE TABLE tasks (id int PRIMARY KEY, rank int, pad text) WITH (fillfactor = 10);
        INSERT INTO tasks SELECT n, n % 100, repeat('x', 500) FROM generate_series(1, 20000) n
        """);
  }

  @Test
  void firstMatchWinsInEverySchemaAndExcludedRowsLeaveNoState() {
    for (String schema : List.of("tenant_a", "tenant_b")) {
      rig.app.execute(
          """
          CREATE SCHEMA %1$s;
          CREATE TABLE %1$s.tasks (id text PRIMARY KEY, n int);
          INSERT INTO %1$s.tasks SELECT '%1$s' || n, n FROM generate_series(1, 5) n
          """
              .formatted(schema));
    }
    serve(
        Rig.config("SELECT id FROM \"tenant_%\".tasks")
            + filters(
                "tenant_b.tasks",
                "n = 1 OR n = 2 -- early ones",
                "tasks",
                "n = 5",
                "tenant_%.%",
                "false"));

    assertThat(rig.rows("ann"))
        .containsExactly(
            "tasks {\"id\":\"tenant_a5\"}",
            "tasks {\"id\":\"tenant_b1\"}",
            "tasks {\"id\":\"tenant_b2\"}");
    assertThat(rig.stored("row_states")).isEqualTo(3);
  }

  @Test
  void filtersComeBackFromTheStoreInOrderAndApplyToAResumedRead() {
    createLargeTasks();
    rig.app.execute("CREATE TABLE notes (id int PRIMARY KEY); INSERT INTO notes VALUES (1), (2)");
    rig.deployText(
        Rig.config("SELECT id, rank FROM tasks", "SELECT id FROM notes")
            + filters("tasks", "rank = 0", "%", "id = 2"));
    var reached = new Semaphore(0);
    rig.hooks.before(
        "readChunk",
        Hooks.at(
            4,
            () -> {
              reached.release();
              Threads.sleep(Duration.ofMinutes(1));
            }));
    rig.start();
    Rig.eventually(() -> assertThat(reached.availablePermits()).isOne());
    rig.stop();
    rig.start();

    assertThat(rig.rows("ann"))
        .hasSize(201)
        .contains("notes {\"id\":2}")
        .containsAll(rig.expected("tasks", "SELECT id, rank FROM tasks WHERE rank = 0"));
    assertThat(rig.view.operations("ann", rig.checkpoint())).hasSize(201);
  }

  @Test
  void tableRewrittenDuringAFilteredReadLosesNoRow() {
    createLargeTasks();
    rig.hooks.before(
        "readChunk",
        Hooks.at(
            2,
            () -> {
              rig.app.execute("ALTER TABLE tasks SET (fillfactor = 100)");
              rig.app.execute("VACUUM FULL tasks");
            }));
    serve(Rig.config("SELECT id, rank FROM tasks") + filters("tasks", "rank = 0"));
    assertThat(rig.rows("ann"))
        .isEqualTo(rig.expected("tasks", "SELECT id, rank FROM tasks WHERE rank = 0"));
  }

  @Test
  void backfillAheadOfTheReadFetchesNothing() {
    createLargeTasks();
    rig.hooks.before(
        "readChunk",
        Hooks.at(1, () -> rig.app.execute("UPDATE tasks SET rank = 0 WHERE id > 19500")));
    serve(Rig.config("SELECT id, rank FROM tasks") + filters("tasks", "rank = 0"));
    assertThat(rig.rows("ann"))
        .isEqualTo(rig.expected("tasks", "SELECT id, rank FROM tasks WHERE rank = 0"));
    assertThat(rig.hooks.calls("fetch")).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE tasks (id int, rank int, PRIMARY KEY (rank, id))",
        "CREATE TABLE tasks (id int, rank int); ALTER TABLE tasks REPLICA IDENTITY FULL",
        """
        CREATE TABLE tasks (id int PRIMARY KEY, rank int) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF tasks FOR VALUES FROM (0) TO (25);
        CREATE TABLE high PARTITION OF tasks DEFAULT;
        ALTER PUBLICATION powersync SET (publish_via_partition_root)
        """
      })
  void appliesToEveryKindOfTable(String create) {
    rig.app.execute(create + "; INSERT INTO tasks SELECT n, n % 10 FROM generate_series(1, 50) n");
    serve(Rig.config(TASKS) + filters("tasks", "rank % 5 = 0"));
    assertThat(rig.rows("ann"))
        .hasSize(10)
        .isEqualTo(rig.expected("tasks", TASKS + " WHERE rank % 5 = 0"));

    rig.app.execute("DELETE FROM tasks WHERE id IN (1, 5); UPDATE tasks SET rank = 3 WHERE id = 2");
    assertThat(rig.rows("ann"))
        .isEqualTo(rig.expected("tasks", TASKS + " WHERE rank % 5 = 0 OR id = 2"));
  }

  @Test
  void excludedRowWithAnOmittedValueIsSyncedOnlyOnceItPassesTheFilter() {
    createTasks(2);
    rig.app.execute("UPDATE tasks SET body = " + Rig.largeText("'a'", 9000));
    serve(Rig.config(TASKS) + filters("tasks", "rank = 0"));

    rig.app.execute(
        "UPDATE tasks SET rank = 7 WHERE id = 1; UPDATE tasks SET rank = 0 WHERE id = 2");
    assertThat(rig.rows("ann")).isEqualTo(rig.expected("tasks", TASKS + " WHERE id = 2"));
  }

  @Test
  void syncedRowIsFetchedWhateverTheFilterSays() {
    // A short value that is stored out of line is not held, so the update needs a fetch.
    rig.app.execute(
        """
        CREATE TABLE tasks (id int PRIMARY KEY, rank int, body text, pad char(3000));
        ALTER TABLE tasks ALTER body SET STORAGE EXTERNAL, ALTER pad SET STORAGE PLAIN;
        INSERT INTO tasks VALUES (1, 0, repeat('b', 100), '')
        """);
    String query = "SELECT id, rank, body FROM tasks";
    serve(Rig.config(query) + filters("tasks", "rank = 0"));

    rig.app.execute("UPDATE tasks SET rank = 7");
    assertThat(rig.rows("ann")).isEqualTo(rig.expected("tasks", query));
    assertThat(rig.hooks.calls("fetch")).isPositive();
  }

  @Test
  void changedFilterRebuildsOnlyWhatReadsItsTable() {
    createTasks(20);
    rig.app.execute("CREATE TABLE notes (id int PRIMARY KEY); INSERT INTO notes VALUES (1)");
    String streams = Rig.config(TASKS, "SELECT id FROM notes");
    serve(streams + filters("tasks", "rank = 0"));
    List<StoreKey> buckets = rig.view.buckets("ann", rig.checkpoint());

    rig.deployText(streams + filters("tasks", "rank = 1"));
    assertThat(rig.rows("ann"))
        .hasSize(3)
        .containsAll(rig.expected("tasks", TASKS + " WHERE rank = 1"));
    assertThat(rig.view.buckets("ann", rig.checkpoint())).filteredOn(buckets::contains).hasSize(1);

    rig.deployText(streams);
    assertThat(rig.rows("ann")).hasSize(21);
  }

  @Test
  void excludedRowOfAKeylessTableIsSyncedOnceItIsWrittenAgain() {
    rig.app.execute(
        """
        CREATE TABLE tasks (id int); ALTER TABLE tasks REPLICA IDENTITY FULL;
        INSERT INTO tasks VALUES (1), (2), (3)
        """);
    rig.hooks.after("openScan", () -> rig.app.execute("DELETE FROM tasks WHERE id = 2"));
    serve(Rig.config(TASKS) + filters("tasks", "id = 1"));

    rig.app.execute("INSERT INTO tasks VALUES (2); UPDATE tasks SET id = id WHERE id = 3");
    assertThat(rig.rows("ann")).isEqualTo(rig.expected("tasks", TASKS));
  }

  @Test
  void excludedRowThatNeverRestsHoldsNoCheckpoint() {
    createTasks(1);
    rig.app.execute("UPDATE tasks SET body = " + Rig.largeText("'a'", 9000));
    serve(Rig.config(TASKS) + filters("tasks", "rank = 0"));
    Runnable update = () -> rig.app.execute("UPDATE tasks SET rank = rank + 1 WHERE id = 1");
    rig.hooks.before("fetch", update);
    rig.hooks.after("fetch", update);
    rig.hooks.before("commit", new Backlog(rig)::await);

    rig.app.execute("UPDATE tasks SET rank = 2; INSERT INTO tasks VALUES (2, 0)");
    assertThat(rig.rows("ann")).isEqualTo(rig.expected("tasks", TASKS + " WHERE id = 2"));
  }
}

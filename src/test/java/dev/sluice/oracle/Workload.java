package dev.sluice.oracle;

import static java.util.stream.Collectors.joining;

import dev.sluice.testing.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Writers whose transactions overlap, at a pace that leaves the processor to Sluice. */
final class Workload implements AutoCloseable {
  private static final int WRITERS = 3;

  /** Lost connections, deadlocks, lock timeouts, shutdowns, duplicate keys and missing tables. */
  private static final List<String> EXPECTED_FAILURES =
      List.of("08", "40", "55P03", "57P", "23505", "42P01", "3F000");

  private final TestDatabase source;
  private final Scenario scenario;
  private final Recorder recorder;
  private final Tally tally;
  private final Load load;
  private final List<CompletableFuture<Void>> writers = new ArrayList<>();

  /**
   * Whoever locks whole tables goes alone, or the holder of the clock would wait for it in vain.
   */
  private final ReadWriteLock turns = new ReentrantReadWriteLock(true);

  private volatile boolean isOpen = true;
  private volatile boolean revokesSilently;

  Workload(TestDatabase source, Scenario scenario, History history, Tally tally, Load load) {
    this.source = source;
    this.scenario = scenario;
    this.tally = tally;
    this.load = load;
    recorder = new Recorder(scenario, history);
  }

  void createTables(Dice dice) throws SQLException {
    source.execute(
        scenario.firstTables().stream().map(Table::create).collect(joining(";"))
            + """
            ; CREATE TABLE clock (id int PRIMARY KEY, tick int); INSERT INTO clock VALUES (1, -1);
            ALTER TABLE clock REPLICA IDENTITY FULL;
            CREATE PUBLICATION powersync FOR ALL TABLES
            """);
    try (var connection = connect()) {
      var jdbc = new JdbcTemplate(connection);
      var first = new Transaction(jdbc, scenario, dice);
      scenario.firstTables().forEach(first::fill);
      recorder.commit(jdbc, first.written(), false);
    }
  }

  void start(Dice dice) {
    for (int i = 0; i < WRITERS; i++) {
      Dice own = dice.fork();
      writers.add(CompletableFuture.runAsync(() -> write(own), Thread.ofPlatform()::start));
    }
  }

  /** Checkpoints wait for each such change, so a slow store catches up only once they stop. */
  void revokeSilently(boolean wanted) {
    revokesSilently = wanted;
  }

  void throwIfFailed() {
    writers.forEach(writer -> writer.getNow(null));
  }

  /** Stops writing, and then changes the schema in a last transaction that writes none of it. */
  void endWithSilentSchemaChanges(Dice dice) throws SQLException {
    close();
    try (var connection = connect()) {
      var jdbc = new JdbcTemplate(connection);
      jdbc.execute("BEGIN");
      dice.shuffled(scenario.firstTables())
          .subList(0, 3)
          .forEach(table -> SchemaChanges.alter(jdbc, table, dice));
      jdbc.execute("DROP TABLE IF EXISTS " + scenario.tables().getLast().qualifiedName());
      recorder.commit(jdbc, List.of(), true);
    }
  }

  private SingleConnectionDataSource connect() throws SQLException {
    return new SingleConnectionDataSource(source.dataSource().getConnection(), true);
  }

  private void write(Dice dice) {
    while (isOpen) {
      try (var connection = connect()) {
        var jdbc = new JdbcTemplate(connection);
        jdbc.execute("SET deadlock_timeout = '100ms'; SET lock_timeout = '2s'");
        while (isOpen) {
          dice.sleep(0, load.longestPauseMillis());
          transact(jdbc, dice.fork());
        }
      } catch (SQLException | DataAccessException e) {
        rethrowUnlessExpected(e);
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private void transact(JdbcTemplate jdbc, Dice dice) throws InterruptedException {
    int kind = dice.below(200);
    boolean changesGrants =
        SchemaChanges.grantsLackColumn(jdbc) ? kind >= 140 : kind >= 190 && revokesSilently;
    Lock turn = kind < 7 || changesGrants ? turns.writeLock() : turns.readLock();
    turn.lock();
    try {
      var transaction = new Transaction(jdbc, scenario, dice);
      boolean grantsLackColumn = SchemaChanges.grantsLackColumn(jdbc);
      List<Table> writable =
          scenario.tables().stream()
              .filter(table -> !(grantsLackColumn && table.equals(Table.GRANTS)))
              .toList();
      List<Table> tables =
          SchemaChanges.exists(jdbc, writable.getLast())
              ? writable
              : writable.subList(0, writable.size() - 1);
      Runnable someChanges =
          () -> {
            for (int left = dice.below(5); left >= 0; left--) {
              transaction.changeRows(dice.pick(tables));
            }
          };
      someChanges.run();
      Table table = dice.pick(kind < 3 ? writable : tables);
      String label = "small";
      if (kind < 3) {
        label = "with a schema change";
        SchemaChanges.alter(jdbc, table, dice);
        transaction.touch(table);
        transaction.fill(table);
      } else if (kind == 3) {
        label = "with a schema change";
        SchemaChanges.changeIdentity(jdbc, table, dice);
      } else if (kind < 6) {
        label = "with a truncate";
        transaction.truncate(table);
        transaction.fill(table);
      } else if (kind == 6) {
        label = "large";
        transaction.inflate(table, load.largeTransactionRows(), someChanges);
      } else if (changesGrants && grantsLackColumn) {
        label = "with a silent change of grants";
        SchemaChanges.restoreColumnOfGrants(jdbc);
      } else if (changesGrants) {
        label = "with a silent change of grants";
        if (dice.oneIn(3)) {
          transaction.fill(Table.GRANTS);
        }
        SchemaChanges.changeGrants(jdbc, dice);
      } else if (dice.oneIn(4)) {
        // Lets other transactions begin later and commit earlier.
        dice.sleep(0, 200);
        someChanges.run();
      }
      if (dice.oneIn(20)) {
        jdbc.execute("ROLLBACK");
      } else {
        recorder.commit(jdbc, transaction.written(), false);
        tally.count("Transactions", label);
      }
    } catch (DataAccessException e) {
      rethrowUnlessExpected(e);
      jdbc.execute("ROLLBACK");
    } finally {
      turn.unlock();
    }
  }

  private static void rethrowUnlessExpected(Exception e) {
    Throwable cause = e instanceof SQLException ? e : e.getCause();
    if (!(cause instanceof SQLException refusal
        && (refusal.getSQLState() == null
            || EXPECTED_FAILURES.stream().anyMatch(refusal.getSQLState()::startsWith)))) {
      throw new IllegalStateException("The workload is at fault.", e);
    }
  }

  @Override
  public void close() {
    isOpen = false;
    writers.forEach(CompletableFuture::join);
  }
}

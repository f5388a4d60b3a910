package dev.sluice.store.postgres;

import static dev.sluice.store.TestBatch.batch;
import static dev.sluice.store.TestBatch.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.store.LogWriter;
import dev.sluice.store.Progress;
import dev.sluice.store.Store;
import dev.sluice.store.StoreContract;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.dao.DataAccessException;

class PostgresStoreTest extends StoreContract {
  private static final String LISTENER = "sluice store listener";

  private final AtomicBoolean refusingListeners = new AtomicBoolean();
  private TestDatabase database;

  @Override
  protected Supplier<Store> newDatabase() {
    database = TestPostgres.shared().newDatabase();
    return () -> PostgresStore.open(this::dataSource, 2, true);
  }

  private PGSimpleDataSource dataSource() {
    var source =
        new PGSimpleDataSource() {
          @Override
          public Connection getConnection() throws SQLException {
            if (refusingListeners.get() && LISTENER.equals(getApplicationName())) {
              throw new SQLException("The test refuses this connection.");
            }
            return super.getConnection();
          }
        };
    PGSimpleDataSource real = database.dataSource();
    source.setUrl(real.getUrl());
    source.setUser(real.getUser());
    source.setPassword(real.getPassword());
    return source;
  }

  @Override
  protected void dropDatabase() {
    database.close();
  }

  @Override
  protected void withoutNotifications(Runnable action) {
    refusingListeners.set(true);
    SluiceProcess.eventually()
        .until(() ->
            countSessions("pg_terminate_backend(pid)", "application_name = '" + LISTENER + "'")
                == 0);
    action.run();
    refusingListeners.set(false);
  }

  @Test
  void nothingIsReadFromAHalfRestoredStore() {
    database.execute("DELETE FROM sluice.progress");

    assertThatThrownBy(() -> store.lookups(List.of(key(1, "a")), 1, 1));
  }

  @Test
  void aLeaderStuckInsideACommitIsCutOff() throws SQLException {
    LogWriter stuck = store.tryLead(SHORT_LEASE).orElseThrow();
    try (Connection blocker = database.dataSource().getConnection();
        Statement statement = blocker.createStatement()) {
      // The commit passes the fence, taking its lock, and then waits for this uncommitted key.
      statement.execute("BEGIN; INSERT INTO sluice.documents VALUES ('contested', '')");
      var commit =
          CompletableFuture.runAsync(
              () -> stuck.commit(batch(1).document("contested", "old").build()));
      SluiceProcess.eventually().until(() -> countSessions("*", "wait_event_type = 'Lock'") == 1);

      LogWriter next = awaitLead(open());

      assertThatThrownBy(commit::join).hasCauseInstanceOf(DataAccessException.class);
      statement.execute("ROLLBACK");
      assertThat(store.progress()).isEqualTo(Progress.NONE);
      next.commit(batch(1).document("contested", "new").build());
    }
    assertThat(store.document("contested")).contains("new");
  }

  @Override
  protected void expireLease() {
    database.execute("UPDATE sluice.lease SET expires_at = now() - interval '1 second'");
  }

  @Test
  void anErrorQuotesNoRowData() {
    LogWriter writer = store.tryLead(LONG_LEASE).orElseThrow();
    writer.commit(batch(1).addState(key(1, "AAAA"), 1, "").build());

    assertThatThrownBy(() -> writer.commit(batch(2).addState(key(1, "AAAA"), 1, "").build()))
        .hasMessageContaining("duplicate key")
        .hasMessageNotContainingAny("AAAA", "41414141");
  }

  @Test
  void closingEndsEveryConnection() {
    store.tryLead(LONG_LEASE).orElseThrow().commit(batch(1).build());

    store.close();

    SluiceProcess.eventually()
        .until(() -> countSessions("*", "application_name LIKE 'sluice store%'") == 0);
  }

  private long countSessions(String counted, String condition) {
    return database
        .jdbc()
        .sql(
            "SELECT count(%s) FROM pg_stat_activity WHERE datname = current_database() AND %s"
                .formatted(counted, condition))
        .query(Long.class)
        .single();
  }
}

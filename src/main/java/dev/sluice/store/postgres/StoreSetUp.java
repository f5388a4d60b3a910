package dev.sluice.store.postgres;

import dev.sluice.store.StoreUnavailableException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Checks, creates and deletes the store's schema, without opening the store. A failure is a {@link
 * StoreUnavailableException}.
 */
public final class StoreSetUp {
  private static final Duration DELETE_TIMEOUT = Duration.ofMinutes(5);

  private final Connections connections;

  public StoreSetUp(Supplier<PGSimpleDataSource> server) {
    connections = new Connections(server);
  }

  /** Throws what a start would, and changes nothing. */
  public void check(boolean mayMigrate) {
    Schema.needsMigration(connections, mayMigrate);
  }

  public void migrate() {
    Schema.prepare(connections, true);
  }

  /**
   * Deletes everything, unless a process holds the lease. None can take it meanwhile.
   *
   * @param first is given the installation's id, and keeps the data by throwing
   * @return that id, or empty if nothing was stored
   */
  public Optional<String> delete(Consumer<String> first) {
    PGSimpleDataSource database = connections.direct("delete", DELETE_TIMEOUT);
    if (Schema.storedVersion(database) == 0) {
      return Optional.empty();
    }
    var jdbc = new JdbcTemplate(database);
    try {
      return new TransactionTemplate(new JdbcTransactionManager(database))
          .execute(_ -> {
            if (!Boolean.TRUE.equals(jdbc.queryForObject(Lease.LOCK, Boolean.class))) {
              throw new StoreUnavailableException(
                  "A running service holds the lease on this storage. Stop every process first."
                      + " The lease of one that was killed runs out in a few seconds.",
                  null);
            }
            String id = new LogQueries(jdbc).installationId();
            first.accept(id);
            jdbc.execute("DROP SCHEMA sluice CASCADE");
            return Optional.of(id);
          });
    } catch (DataAccessException | TransactionException e) {
      throw new StoreUnavailableException(
          "Cannot delete the schema sluice: " + SqlState.message(e), e);
    }
  }
}

package dev.sluice.store.postgres;

import dev.sluice.store.Store;
import dev.sluice.store.StoreSetUp;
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

/** The store in the schema {@code sluice} of one database. */
public final class PostgresSetUp implements StoreSetUp {
  private static final Duration DELETE_TIMEOUT = Duration.ofMinutes(5);

  private final Supplier<PGSimpleDataSource> server;
  private final int maxPoolSize;
  private final Connections connections;

  public PostgresSetUp(Supplier<PGSimpleDataSource> server, int maxPoolSize) {
    this.server = server;
    this.maxPoolSize = maxPoolSize;
    connections = new Connections(server);
  }

  @Override
  public Store open(boolean mayMigrate) {
    return PostgresStore.open(server, maxPoolSize, mayMigrate);
  }

  @Override
  public void check(boolean mayMigrate) {
    Schema.needsMigration(connections, mayMigrate);
  }

  @Override
  public void migrate() {
    Schema.prepare(connections, true);
  }

  @Override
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
              throw StoreUnavailableException.leaseIsHeld();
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

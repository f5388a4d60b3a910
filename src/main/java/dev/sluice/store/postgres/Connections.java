package dev.sluice.store.postgres;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import java.util.function.Supplier;
import org.postgresql.ds.PGSimpleDataSource;

/** Makes connections to the storage database, set up as the store's statements expect. */
final class Connections {
  /** For statements that move data. */
  static final Duration LONG_TIMEOUT = Duration.ofSeconds(60);

  /** For statements that touch one row, where silence means that the connection is lost. */
  static final Duration SHORT_TIMEOUT = Duration.ofSeconds(5);

  private static final Duration POOL_WAIT = Duration.ofSeconds(10);

  private final Supplier<PGSimpleDataSource> server;

  Connections(Supplier<PGSimpleDataSource> server) {
    this.server = server;
  }

  /** Unpooled connections with the server's own settings. */
  PGSimpleDataSource direct(String job, Duration timeout) {
    PGSimpleDataSource source = server.get();
    source.setApplicationName("sluice store " + job);
    source.setSocketTimeout(Math.toIntExact(timeout.toSeconds()));
    source.setTcpKeepAlive(true);
    // The detail of an error quotes the row at fault.
    source.setLogServerErrorDetail(false);
    return source;
  }

  HikariDataSource pool(String job, int size) {
    return pool(job, size, LONG_TIMEOUT, LONG_TIMEOUT);
  }

  HikariDataSource pool(String job, int size, Duration timeout, Duration lockTimeout) {
    PGSimpleDataSource source = direct(job, timeout);
    // Binary results from the first execution on. As text, bytes are twice the size.
    source.setPrepareThreshold(-1);
    var config = new HikariConfig();
    config.setPoolName("store-" + job);
    config.setDataSource(source);
    config.setMaximumPoolSize(size);
    config.setInitializationFailTimeout(-1);
    config.setConnectionTimeout(POOL_WAIT.toMillis());
    config.setConnectionInitSql(sessionSetup(timeout, lockTimeout));
    return new HikariDataSource(config);
  }

  /**
   * Tables grow from nothing to millions of rows before they are first analysed. Every statement is
   * written for one index, so the planner is left no other way, and plans just once.
   */
  private static String sessionSetup(Duration timeout, Duration lockTimeout) {
    return """
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_hashagg = off;
    SET plan_cache_mode = force_generic_plan;
    SET jit = off;
    SET max_parallel_workers_per_gather = 0;
    SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '2s';
    SET statement_timeout = %d;
    SET lock_timeout = %d;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'
    """
        .formatted(timeout.toMillis(), lockTimeout.toMillis());
  }
}

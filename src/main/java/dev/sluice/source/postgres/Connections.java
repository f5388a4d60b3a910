package dev.sluice.source.postgres;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.jdbc.PreferQueryMode;

/**
 * Opens sessions that all print values alike, whatever the database's own settings.
 *
 * <p>Table reads have a pool of their own. Their callers run short statements while a read is open,
 * and in one pool could wait for each other for ever. Comparing stamps has a pool of its own, as
 * checkpoints wait for it and other statements may wait for a table's lock.
 */
final class Connections implements AutoCloseable {
  /** Joins pg_settings so that a setting which this version lacks is left out. */
  private static final String PIN_SETTINGS =
      """
      SELECT set_config(name, wanted, false)
      FROM pg_settings JOIN (VALUES
        ('TimeZone', 'UTC'), ('DateStyle', 'ISO'), ('IntervalStyle', 'postgres'),
        ('bytea_output', 'hex'), ('extra_float_digits', '1'), ('array_nulls', 'on'),
        ('standard_conforming_strings', 'on'), ('row_security', 'off'),
        ('default_transaction_isolation', 'read committed'),
        ('statement_timeout', '0'), ('transaction_timeout', '0'), ('lock_timeout', '20s'),
        ('idle_in_transaction_session_timeout', '0'), ('idle_session_timeout', '0'),
         ('jit', 'off'), ('max_parallel_workers_per_gather', '0'),
        ('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'local'))
      ) AS pinned (name, wanted) USING (name)
      """;

  private static final Duration DEFAULT_SILENCE = Duration.ofSeconds(30);
  private static final int READ_PATIENCE = 4;
  private static final Duration POOL_WAIT = Duration.ofSeconds(10);

  private final Supplier<PGSimpleDataSource> dataSources;
  private final Duration maxSilence;
  private final HikariDataSource statements;
  private final HikariDataSource reads;
  private final HikariDataSource stamps;

  Connections(Supplier<PGSimpleDataSource> dataSources, int maxPoolSize) {
    this.dataSources = dataSources;
    int timeout = dataSources.get().getSocketTimeout();
    maxSilence = timeout == 0 ? DEFAULT_SILENCE : Duration.ofSeconds(timeout);
    int forStatements = Math.clamp(maxPoolSize / 2, 1, 3);
    statements = pool("source", forStatements, maxSilence);
    reads =
        pool(
            "source-reads",
            Math.max(2, maxPoolSize - forStatements),
            maxSilence.multipliedBy(READ_PATIENCE));
    // One at a time is used, but a writer that has failed may leave its own hanging.
    stamps = pool("source-stamps", 2, maxSilence);
    // A plan is kept for as long as the connection, while a small catalog may grow.
    stamps.setConnectionInitSql(
        PIN_SETTINGS + "; SET enable_seqscan = off; SET enable_bitmapscan = off");
  }

  private HikariDataSource pool(String name, int size, Duration maxSilence) {
    var pool = new HikariDataSource();
    pool.setPoolName(name);
    pool.setDataSource(dataSource(maxSilence));
    pool.setMaximumPoolSize(size);
    pool.setMinimumIdle(0);
    pool.setConnectionTimeout(POOL_WAIT.toMillis());
    pool.setValidationTimeout(Math.min(pool.getValidationTimeout(), maxSilence.toMillis()));
    pool.setConnectionInitSql(PIN_SETTINGS);
    return pool;
  }

  private PGSimpleDataSource dataSource(Duration maxSilence) {
    PGSimpleDataSource source = dataSources.get();
    source.setSocketTimeout((int) maxSilence.toSeconds());
    source.setTcpKeepAlive(true);
    // An error's detail may quote a row.
    source.setLogServerErrorDetail(false);
    return source;
  }

  /** For statements that end promptly. */
  Session open() {
    return new Session(connect(statements), statements::evictConnection);
  }

  /** Runs one such statement. */
  <T> List<T> query(String sql, Session.RowReader<T> reader, Object... parameters) {
    try (Session session = open()) {
      return session.query(sql, reader, parameters);
    }
  }

  /** For reading a table at the caller's pace. */
  Session openForRead() {
    return new Session(connect(reads), reads::evictConnection);
  }

  Session openForStamp() {
    return new Session(connect(stamps), stamps::evictConnection);
  }

  /** How long either end waits for the other: the data source's socket timeout, if it has one. */
  Duration maxSilence() {
    return maxSilence;
  }

  int maxReads() {
    return reads.getMaximumPoolSize();
  }

  Session openUnpooled() {
    return new Session(connect(dataSource(maxSilence)), _ -> {});
  }

  Session openReplication() {
    PGSimpleDataSource source = dataSource(maxSilence);
    source.setReplication("database");
    source.setAssumeMinServerVersion("10");
    source.setPreferQueryMode(PreferQueryMode.SIMPLE);
    var session = new Session(connect(source), _ -> {});
    try {
      // Creating a slot waits on locks, for as long as the source's open transactions last.
      session.execute(
          PIN_SETTINGS
              + "; SET lock_timeout = 0; SET wal_sender_timeout = "
              + maxSilence.toMillis());
      return session;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private static Connection connect(DataSource source) {
    try {
      return source.getConnection();
    } catch (SQLException e) {
      throw new PostgresException("Could not connect to the source database", e);
    }
  }

  @Override
  public void close() {
    statements.close();
    reads.close();
    stamps.close();
  }
}

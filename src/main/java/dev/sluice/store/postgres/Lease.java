package dev.sluice.store.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.store.LeaderReport;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

/** The right to write, timed by the database's clock, on a connection of its own. */
final class Lease implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Lease.class);

  /** How long a former leader's last commit is given to finish. */
  private static final Duration PATIENCE = Duration.ofMillis(500);

  private static final String AVAILABLE = "(expires_at IS NULL OR expires_at <= clock_timestamp())";

  /** Updating the progress row waits for a commit that is under way, and fences off later ones. */
  private static final String TAKE =
      """
      WITH taken AS (
        UPDATE sluice.lease
        SET token = greatest(token + 1, (extract(epoch FROM clock_timestamp()) * 1000)::bigint),
          expires_at = clock_timestamp() + ? * interval '1 millisecond'
        WHERE id = 1 AND token <> ? AND %s
        RETURNING token)
      UPDATE sluice.progress SET token = (SELECT token FROM taken)
      WHERE id = 1 AND EXISTS (SELECT FROM taken)
      RETURNING token
      """
          .formatted(AVAILABLE);

  /** Tells whether the lease is free, and keeps it so until the transaction ends. */
  static final String LOCK = "SELECT " + AVAILABLE + " FROM sluice.lease WHERE id = 1 FOR UPDATE";

  private static final String END_STUCK_WRITERS =
      """
      SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE datname = current_database() AND usename = session_user
        AND xact_start <= clock_timestamp() - ? * interval '1 millisecond'
        AND pid IN (SELECT pid FROM pg_locks WHERE mode = 'RowExclusiveLock' AND granted
                    AND relation IN ('sluice.lease'::regclass, 'sluice.progress'::regclass))
        AND EXISTS (SELECT FROM sluice.lease WHERE %s)
      """
          .formatted(AVAILABLE);

  /**
   * Does not wait for the disk, which commits keep busy: a lost renewal only shortens the lease.
   */
  private static final String RENEW =
      """
      UPDATE sluice.lease
      SET expires_at = clock_timestamp() + ? * interval '1 millisecond', report = ?
      WHERE id = 1 AND token = ? AND expires_at IS NOT NULL
        AND set_config('synchronous_commit', 'off', true) = 'off'
      """;

  private static final String RELEASE =
      "UPDATE sluice.lease SET expires_at = NULL WHERE id = 1 AND token = ?";

  private final HikariDataSource pool;
  private final JdbcTemplate jdbc;

  Lease(Connections connections) {
    pool = connections.pool("lease", 1, Connections.SHORT_TIMEOUT, PATIENCE);
    jdbc = new JdbcTemplate(pool);
  }

  /** Returns a new token, or empty if the lease is held. */
  Optional<Long> take(Duration duration, long ownToken) {
    for (int attempt = 0; attempt < 2; attempt++) {
      try {
        return jdbc.query(TAKE, (row, _) -> row.getLong(1), duration.toMillis(), ownToken).stream()
            .findFirst();
      } catch (DataAccessException e) {
        if (!SqlState.LOCK_NOT_AVAILABLE.caused(e)) {
          throw e;
        }
        jdbc.query(
            END_STUCK_WRITERS,
            _ -> {
              LOG.warn("Ended a storage connection of a former leader that was stuck in a write.");
            },
            PATIENCE.toMillis());
      }
    }
    return Optional.empty();
  }

  boolean renew(long token, Duration duration, String report) {
    return jdbc.update(RENEW, duration.toMillis(), report.getBytes(UTF_8), token) == 1;
  }

  LeaderReport report() {
    return jdbc.queryForObject(
        "SELECT report, NOT " + AVAILABLE + " FROM sluice.lease WHERE id = 1",
        (row, _) -> new LeaderReport(new String(row.getBytes(1), UTF_8), row.getBoolean(2)));
  }

  void release(long token) {
    try {
      jdbc.update(RELEASE, token);
    } catch (DataAccessException e) {
      LOG.warn("Could not give up the lease, so it will run out: {}", SqlState.message(e));
    }
  }

  @Override
  public void close() {
    pool.close();
  }
}

package dev.sluice.store.postgres;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.store.Batch;
import dev.sluice.store.FencedException;
import dev.sluice.store.LogCleaner;
import dev.sluice.store.LogWriter;
import dev.sluice.store.RowState;
import dev.sluice.store.StoreKey;
import dev.sluice.store.StoreListener;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

/** One term as leader. It has connections of its own, so that clients' reads never delay it. */
final class PostgresWriter implements LogWriter {
  private final Lease lease;
  private final long token;
  private final Duration leaseDuration;
  private final String processId;
  private final StoreListener listener;

  private final HikariDataSource commitPool;
  private final HikariDataSource statePool;
  private final HikariDataSource cleanerPool;
  private final JdbcTemplate commits;
  private final RowStateQueries states;
  private final LogCleaner cleaner;
  private final AtomicBoolean closed = new AtomicBoolean();

  PostgresWriter(
      Connections connections,
      Lease lease,
      long token,
      Duration leaseDuration,
      String processId,
      StoreListener listener) {
    this.lease = lease;
    this.token = token;
    this.leaseDuration = leaseDuration;
    this.processId = processId;
    this.listener = listener;
    commitPool = connections.pool("commits", 1);
    statePool = connections.pool("row-state", 1);
    cleanerPool = connections.pool("cleaner", 1);
    commits = new JdbcTemplate(commitPool);
    states = new RowStateQueries(new JdbcTemplate(statePool));
    cleaner = new PostgresCleaner(cleanerPool);
  }

  long token() {
    return token;
  }

  boolean isOpen() {
    return !closed.get();
  }

  @Override
  public boolean renew(String report) {
    return isOpen() && lease.renew(token, leaseDuration, report);
  }

  @Override
  public void commit(Batch batch) {
    try {
      new CommitStatement(batch, token, processId).run(commits);
    } catch (DataAccessException e) {
      if (SqlState.FENCED.caused(e)) {
        throw new FencedException(e);
      }
      // Perhaps only the answer was lost, and this process ignores its own notifications.
      listener.committedElsewhere();
      throw e;
    }
    listener.committed(batch.commit(), batch.chunks());
  }

  @Override
  public List<RowState> rowStates(Collection<StoreKey> rows) {
    return states.rowStates(rows);
  }

  @Override
  public List<RowState> rowStatesAfter(StoreKey after, int maxRows) {
    return states.rowStatesAfter(after, maxRows);
  }

  @Override
  public Map<StoreKey, byte[]> heldValues(Collection<StoreKey> rows) {
    return states.heldValues(rows);
  }

  @Override
  public LogCleaner cleaner() {
    return cleaner;
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      // An interrupt is how the writer is told to stop, and would cut these steps short.
      boolean interrupted = Thread.interrupted();
      // Closing a pool aborts the calls that are using it.
      commitPool.close();
      statePool.close();
      cleanerPool.close();
      lease.release(token);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}

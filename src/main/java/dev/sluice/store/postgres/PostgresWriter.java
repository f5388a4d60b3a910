package dev.sluice.store.postgres;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.store.Batch;
import dev.sluice.store.FencedException;
import dev.sluice.store.LeaderTerm;
import dev.sluice.store.LeasedStore;
import dev.sluice.store.LogCleaner;
import dev.sluice.store.RowState;
import dev.sluice.store.StoreKey;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;

/** One term as leader. It has connections of its own, so that clients' reads never delay it. */
final class PostgresWriter extends LeaderTerm {
  private final Lease lease;
  private final Duration leaseDuration;
  private final String processId;

  private final HikariDataSource commitPool;
  private final HikariDataSource statePool;
  private final HikariDataSource cleanerPool;
  private final JdbcTemplate commits;
  private final RowStateQueries states;
  private final LogCleaner cleaner;

  PostgresWriter(
      Connections connections,
      Lease lease,
      long token,
      Duration leaseDuration,
      String processId,
      LeasedStore store) {
    super(token, store);
    this.lease = lease;
    this.leaseDuration = leaseDuration;
    this.processId = processId;
    commitPool = connections.pool("commits", 1);
    statePool = connections.pool("row-state", 1);
    cleanerPool = connections.pool("cleaner", 1);
    commits = new JdbcTemplate(commitPool);
    states = new RowStateQueries(new JdbcTemplate(statePool));
    cleaner = new PostgresCleaner(cleanerPool);
  }

  @Override
  public boolean renew(String report) {
    return isOpen() && lease.renew(token(), leaseDuration, report);
  }

  @Override
  protected void write(Batch batch, long rewoundAt) {
    new CommitStatement(batch, token(), rewoundAt, processId).run(commits);
  }

  @Override
  protected RuntimeException explained(RuntimeException failure) {
    return SqlState.FENCED.caused(failure) ? new FencedException(failure) : failure;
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
  protected void end() {
    // Closing a pool aborts the calls that are using it.
    commitPool.close();
    statePool.close();
    cleanerPool.close();
    lease.release(token());
  }
}

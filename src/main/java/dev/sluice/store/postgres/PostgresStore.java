package dev.sluice.store.postgres;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.Head;
import dev.sluice.store.LeaderReport;
import dev.sluice.store.LeaderTerm;
import dev.sluice.store.LeasedStore;
import dev.sluice.store.LogCleaner;
import dev.sluice.store.RequestQueue;
import dev.sluice.store.StoreKey;
import dev.sluice.store.StoreSizes;
import dev.sluice.store.StoreUnavailableException;
import dev.sluice.store.StoredPlan;
import dev.sluice.store.WriteCheckpointRequests;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** The plan store and the log store, in a Postgres database. */
public final class PostgresStore extends LeasedStore {

  private final Connections connections;
  private final HikariDataSource readPool;
  private final LogQueries log;
  private final Plans plans;
  private final WriteCheckpointRequests writeCheckpoints;
  private final RequestQueue requests;
  private final String installationId;
  private final Lease lease;
  private final Notifications notifications;

  private PostgresStore(Connections connections, int maxPoolSize) {
    this.connections = connections;
    readPool = connections.pool("reads", maxPoolSize);
    var jdbc = new JdbcTemplate(readPool);
    log = new LogQueries(jdbc);
    plans = new Plans(jdbc);
    requests = new PostgresRequests(jdbc, processId, listeners);
    writeCheckpoints = new PostgresWriteCheckpoints(jdbc, processId, listeners);
    try {
      installationId = log.installationId();
    } catch (RuntimeException e) {
      readPool.close();
      throw new StoreUnavailableException(
          "Cannot read the schema sluice in the storage database: " + SqlState.message(e), e);
    }
    lease = new Lease(connections);
    notifications = new Notifications(connections, processId, listeners);
    notifications.start();
  }

  /**
   * Connects to a store.
   *
   * @param server gives a fresh data source, with address, credentials and TLS, on every call
   * @param maxPoolSize the connections for reads. Every process has two more, and the leader five.
   * @param migrate whether to create or upgrade the schema if need be
   * @throws StoreUnavailableException if the database cannot be reached or used
   */
  public static PostgresStore open(
      Supplier<PGSimpleDataSource> server, int maxPoolSize, boolean migrate) {
    var connections = new Connections(server);
    Schema.prepare(connections, migrate);
    return new PostgresStore(connections, maxPoolSize);
  }

  @Override
  public String installationId() {
    return installationId;
  }

  @Override
  protected Head.WithProgress readHead() {
    return log.head();
  }

  @Override
  protected boolean writeRewind(long sequence, long formerRewoundAt, long rewoundAt) {
    return log.rewind(sequence, formerRewoundAt, rewoundAt);
  }

  @Override
  public void putDocument(String name, String text) {
    log.putDocument(name, text);
  }

  @Override
  public Map<String, String> documents(String prefix, String after, int limit) {
    return log.documents(prefix, after, limit);
  }

  @Override
  public long countDocuments(String prefix) {
    return log.countDocuments(prefix);
  }

  @Override
  public Optional<String> document(String name) {
    return log.document(name);
  }

  @Override
  protected List<TermCommit> readCommits(long afterSequence, int limit) {
    return log.commitsAfter(afterSequence, limit);
  }

  @Override
  protected List<ChunkHeader> readHeaders(Collection<StoreKey> buckets, long upToOp, Head seen) {
    return log.headers(buckets, upToOp, seen);
  }

  @Override
  public List<Chunk> chunks(Collection<ChunkHeader> headers) {
    return log.chunks(headers);
  }

  @Override
  protected Map<StoreKey, List<byte[]>> readLookups(
      Collection<StoreKey> keys, long asOfOp, int limit, Head seen) {
    return log.lookups(keys, asOfOp, limit, seen);
  }

  @Override
  protected Optional<Long> takeLease(Duration duration, long ownToken) {
    return lease.take(duration, ownToken);
  }

  @Override
  protected Optional<LeaderTerm> beginTerm(long token, Duration duration) {
    return Optional.of(new PostgresWriter(connections, lease, token, duration, processId, this));
  }

  @Override
  public WriteCheckpointRequests writeCheckpoints() {
    return writeCheckpoints;
  }

  @Override
  public RequestQueue requests() {
    return requests;
  }

  @Override
  public LogCleaner cleaner() {
    return new PostgresCleaner(readPool);
  }

  @Override
  public LeaderReport leaderReport() {
    return lease.report();
  }

  @Override
  public StoreSizes sizes() {
    return log.sizes();
  }

  @Override
  protected Optional<StoredPlan> insertPlan(
      String content, String planJson, @Nullable Integer after, boolean rebuilds) {
    return plans.save(content, planJson, after, rebuilds);
  }

  @Override
  public Optional<StoredPlan> find(int version) {
    return plans.find(version);
  }

  @Override
  public int latestVersion() {
    return plans.latestVersion();
  }

  @Override
  protected void disconnect() {
    notifications.close();
    lease.close();
    readPool.close();
  }
}

package dev.sluice.store.mongo;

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
import dev.sluice.store.StoredPlan;
import dev.sluice.store.WriteCheckpointRequests;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.data.mongodb.core.MongoTemplate;

/** The plan store and the log store, in a MongoDB database. */
final class MongoStore extends LeasedStore {
  /** One for the change stream, one to renew the lease, and one for a commit to ask after it. */
  private static final int CONTROL_CONNECTIONS = 3;

  private final Database reads;
  private final Database control;
  private final String installationId;
  private final LogQueries log;
  private final Documents documents;
  private final Plans plans;
  private final WriteCheckpointRequests writeCheckpoints;
  private final RequestQueue requests;
  private final Lease lease;
  private final Notifications notifications;

  MongoStore(Database reads, boolean migrate) {
    this.reads = reads;
    MongoTemplate template = reads.newTemplate();
    installationId = new Schema(reads, template).prepare(migrate);
    log = new LogQueries(reads);
    documents = new Documents(reads, template);
    plans = new Plans(reads, template);
    requests = new MongoRequests(reads, listeners);
    writeCheckpoints = new MongoWriteCheckpoints(reads, listeners);
    control = reads.anotherPool("control", CONTROL_CONNECTIONS, Database.SHORT_TIMEOUT);
    lease = new Lease(control);
    notifications = new Notifications(control, processId, listeners);
    notifications.start();
  }

  @Override
  public String installationId() {
    return installationId;
  }

  /**
   * A transaction must fit into the server's cache, where a narrow row takes several times its
   * size.
   */
  @Override
  public int maxBatchBytes() {
    return 4 << 20;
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
    documents.put(name, text);
  }

  @Override
  public Map<String, String> documents(String prefix, String after, int limit) {
    return documents.startingWith(prefix, after, limit);
  }

  @Override
  public long countDocuments(String prefix) {
    return documents.count(prefix);
  }

  @Override
  public Optional<String> document(String name) {
    return documents.named(name);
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
    var writer = new MongoWriter(reads, lease, token, duration, processId, this);
    return writer.begin() ? Optional.of(writer) : Optional.empty();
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
    return new MongoCleaner(reads);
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
    control.close();
    reads.close();
  }
}

package dev.sluice.store.mongo;

import static java.util.Objects.requireNonNull;

import com.mongodb.ErrorCategory;
import com.mongodb.MongoBulkWriteException;
import com.mongodb.MongoException;
import com.mongodb.bulk.BulkWriteError;
import com.mongodb.client.ClientSession;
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
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.BsonDocument;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One term as leader. It has connections of its own, so that clients' reads never delay it. */
final class MongoWriter extends LeaderTerm {
  private static final Logger LOG = LoggerFactory.getLogger(MongoWriter.class);

  /** One each for committing, reading row state and cleaning. */
  private static final int CONNECTIONS = 3;

  private static final int TOO_LARGE_FOR_CACHE = 388;

  private final Database database;
  private final Lease lease;
  private final Duration leaseDuration;
  private final String processId;
  private final RowStateQueries states;
  private final LogCleaner cleaner;

  /** All commits use this session, so that a successor knows which one to kill. */
  private final ClientSession session;

  private final BsonDocument sessionId;
  private volatile boolean committing;

  MongoWriter(
      Database reads,
      Lease lease,
      long token,
      Duration leaseDuration,
      String processId,
      LeasedStore store) {
    super(token, store);
    this.lease = lease;
    this.leaseDuration = leaseDuration;
    this.processId = processId;
    database = reads.anotherPool("leader", CONNECTIONS, Database.LONG_TIMEOUT);
    states = new RowStateQueries(database);
    cleaner = new MongoCleaner(database);
    session = database.startSession();
    sessionId = requireNonNull(session.getServerSession().getIdentifier());
  }

  /** Fences off every earlier leader, or else closes this writer. */
  boolean begin() {
    boolean leading = false;
    try {
      // Fencing may have used up much of the lease.
      leading = lease.fence(token(), sessionId) && lease.renew(token(), leaseDuration);
      return leading;
    } finally {
      if (!leading) {
        close();
      }
    }
  }

  @Override
  public boolean renew(String report) {
    return isOpen() && lease.renew(token(), leaseDuration, report);
  }

  @Override
  protected void write(Batch batch, long rewoundAt) {
    var attempts = new AtomicInteger();
    committing = true;
    try {
      database.transaction(
          session,
          _ -> {
            // Trying again would take back the lock that a successor has just freed.
            if (!isOpen() || (attempts.incrementAndGet() > 1 && lease.isTakenFrom(token()))) {
              throw new IllegalStateException("This process no longer leads.");
            }
            new CommitTransaction(database, session).write(batch, token(), rewoundAt, processId);
            return true;
          });
    } finally {
      committing = false;
    }
  }

  @Override
  protected RuntimeException explained(RuntimeException failure) {
    RuntimeException explained = failure;
    int code = failure instanceof MongoException mongo ? mongo.getCode() : 0;
    if (failure instanceof MongoBulkWriteException bulk && !bulk.getWriteErrors().isEmpty()) {
      BulkWriteError first = bulk.getWriteErrors().getFirst();
      code = first.getCode();
      // MongoDB's own message quotes the key.
      boolean duplicate = first.getCategory() == ErrorCategory.DUPLICATE_KEY;
      explained =
          new IllegalStateException(
              "MongoDB refused a write: " + (duplicate ? "duplicate key" : first.getMessage()));
    } else if (failure instanceof MongoException) {
      // This type tells an outage from a batch that can never be stored.
      explained = Database.failure(failure);
    }
    if (code == TOO_LARGE_FOR_CACHE) {
      explained =
          new IllegalStateException(
              "A batch does not fit into MongoDB's cache. Give the server more memory, or raise"
                  + " storage.wiredTiger.engineConfig.cacheSizeGB.");
    }
    try {
      return lease.isTakenFrom(token()) ? new FencedException(explained) : explained;
    } catch (RuntimeException unreachable) {
      explained.addSuppressed(unreachable);
      return explained;
    }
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
    try (database) {
      lease.release(token());
      if (committing) {
        lease.kill(sessionId);
      } else {
        session.close();
      }
    } catch (RuntimeException e) {
      LOG.warn("Could not give up the lease, so it will run out: {}", e.getMessage());
    }
  }
}

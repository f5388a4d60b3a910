package dev.sluice.replication;

import dev.sluice.store.LogCleaner;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreKey;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Goes through all buckets now and then, and compacts each that holds a dead row version. A quiet
 * bucket would otherwise keep deleted and redacted text for ever.
 */
final class ErasureSweep {
  private static final String DOCUMENT = "erasure";
  private static final int BUCKETS_PER_STEP = 500;

  /** Passes begin this many retention periods apart, which is 15 minutes. */
  private static final int PERIODS_PER_PASS = 90;

  /**
   * The latest pass. It is stored, so that restarts neither put it off nor begin it again.
   *
   * @param startedAt in milliseconds since 1970
   * @param horizon as it was then
   * @param after the key of the last bucket done, or null once all are
   */
  record Pass(long startedAt, long horizon, byte @Nullable [] after) {}

  private final LogStore log;
  private final LogCleaner cleaner;
  private final Inbox inbox;
  private final BatchBuilder batch;
  private final Duration retention;
  private @Nullable Pass latest;

  ErasureSweep(
      LogStore log, LogCleaner cleaner, Inbox inbox, BatchBuilder batch, Duration retention) {
    this.log = log;
    this.cleaner = cleaner;
    this.inbox = inbox;
    this.batch = batch;
    this.retention = retention;
  }

  /**
   * Goes on with the pass that is due, for about one retention period. Not for the writer's thread.
   *
   * @param horizon must have been raised in the store
   */
  void advance(Compactor compactor, long horizon) {
    Pass pass = due(horizon);
    byte[] after = pass.after();
    if (after == null) {
      return;
    }
    long start = System.nanoTime();
    while (after != null && System.nanoTime() - start < retention.toNanos()) {
      List<StoreKey> buckets = cleaner.bucketsAfter(new StoreKey(after), BUCKETS_PER_STEP);
      compactor.compact(buckets, horizon, Compactor.Due.IF_ANY_ROW_IS_SUPERSEDED);
      after = buckets.size() < BUCKETS_PER_STEP ? null : buckets.getLast().bytes();
    }
    var reached = new Pass(pass.startedAt(), pass.horizon(), after);
    latest = reached;
    inbox.post(0, () -> batch.putDocument(DOCUMENT, reached));
  }

  private Pass due(long horizon) {
    if (latest == null) {
      latest =
          log.document(DOCUMENT)
              .map(text -> Documents.read(text, Pass.class))
              .orElse(new Pass(0, 0, null));
    }
    long now = System.currentTimeMillis();
    // The last leader's clock may have been ahead of this one.
    boolean isTime = Math.abs(now - latest.startedAt()) >= PERIODS_PER_PASS * retention.toMillis();
    return latest.after() == null && isTime && horizon > latest.horizon()
        ? new Pass(now, horizon, StoreKey.before(0).bytes())
        : latest;
  }
}

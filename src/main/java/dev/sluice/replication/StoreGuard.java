package dev.sluice.replication;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.source.SourceIdentity;
import dev.sluice.store.LogStore;
import dev.sluice.store.Progress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps checking, in every process, that the store fits the configured source: that it was not
 * filled from another, and has not gone back behind the slot.
 */
public final class StoreGuard implements Admission, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StoreGuard.class);
  private static final Duration INTERVAL = Duration.ofMillis(500);
  private static final Duration INTERVAL_AFTER_FAULT = Duration.ofSeconds(2);

  /** How long a start, or a client, waits for the source's answer. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private static final String UNCHECKED =
      "Nothing is replicated or served until the source has shown that this storage is its own.";
  private static final String REWOUND =
      "The storage database has gone back to an earlier state. Nothing is served until all tables have been read again.";

  private final Source source;
  private final LogStore log;
  private final String slot;
  private final SourceMatch match;
  private final Thread thread = Threads.named("store-guard").newThread(this::run);
  private final CompletableFuture<Boolean> firstVerdict = new CompletableFuture<>();
  private final CompletableFuture<Boolean> firstCheck = new CompletableFuture<>();
  private final AtomicReference<@Nullable CompletableFuture<Boolean>> levelQuestion =
      new AtomicReference<>();

  /** The record with which the source was last found to agree. */
  private record Agreement(Optional<RecordedSource> recorded) {}

  private volatile @Nullable Agreement agreement;
  private volatile @Nullable String refusal = UNCHECKED;
  private volatile Runnable onRefusal = () -> {};
  private volatile long checkpointOp;
  private boolean isSlotChecked;
  private boolean wasBehind;

  StoreGuard(Source source, LogStore log, String slot) {
    this.source = source;
    this.log = log;
    this.slot = slot;
    match = new SourceMatch(source, log, slot);
  }

  /** Starts checking, and returns once the source has answered or failed, or is taking long. */
  public void awaitFirstCheck() {
    start();
    patiently(firstCheck);
  }

  synchronized void start() {
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
  }

  /** Has this action run whenever a refusal begins. */
  public void onRefusal(Runnable action) {
    onRefusal = action;
  }

  @Override
  public Optional<String> refusal() {
    return Optional.ofNullable(refusal);
  }

  /** Why nothing is served, if so. */
  Optional<String> problem() {
    return refusal().or(() -> isBehind() ? Optional.of(REWOUND) : Optional.empty());
  }

  private boolean isBehind() {
    return checkpointOp < log.rewoundAt();
  }

  /** All who ask share the next check, so clients cannot make the source any busier. */
  @Override
  public boolean isLevel() {
    var own = new CompletableFuture<Boolean>();
    CompletableFuture<Boolean> waiting = levelQuestion.compareAndExchange(null, own);
    return patiently(waiting == null ? own : waiting);
  }

  private static boolean patiently(CompletableFuture<Boolean> answer) {
    return answer.copy().completeOnTimeout(false, PATIENCE.toMillis(), MILLISECONDS).join();
  }

  /** Whether this process may take the lease. */
  boolean admits() {
    Threads.await(firstVerdict);
    return refusal == null && agreement != null;
  }

  /**
   * For the leader, before it writes: records its source, and any rewind that the slot shows.
   * Returns false if another source has been recorded since {@link #admits}.
   */
  boolean claim() {
    Optional<RecordedSource> recorded = RecordedSource.in(log);
    if (!isAgreed(recorded)) {
      return false;
    }
    var own = RecordedSource.of(source, checkSlot());

    if (!recorded.equals(Optional.of(own))) {
      own.saveIn(log);
    }
    return true;
  }

  private void run() {
    try {
      while (true) {
        Threads.sleep(check() ? INTERVAL : INTERVAL_AFTER_FAULT);
      }
    } catch (CancellationException _) {
      // Closed.
    }
  }

  /** Returns whether both databases answered, and the source was admitted. */
  private boolean check() {
    CompletableFuture<Boolean> question = levelQuestion.getAndSet(null);
    boolean isLevel = false;
    try {
      Progress stored = log.progress();
      noteCheckpoint(stored);
      judgeSource(stored);
      firstVerdict.complete(true);
      if (refusal == null && (question != null || !isSlotChecked)) {
        long confirmed = checkSlot().slotPosition();
        isSlotChecked = true;
        stored = log.progress();
        long shown = stored.checkpoint().position();
        // A checkpoint beyond the stream is one from before the source itself was restored.
        isLevel = confirmed != 0 && confirmed <= shown && shown <= stored.position();
      }
      return refusal == null;
    } catch (RuntimeException e) {
      // Replication and health report either database's outage.
      LOG.debug("Could not compare the storage with the source: {}", e.toString());
      return false;
    } finally {
      firstVerdict.complete(true);
      firstCheck.complete(true);
      if (question != null) {
        question.complete(isLevel);
      }
    }
  }

  private void noteCheckpoint(Progress stored) {
    checkpointOp = stored.checkpoint().op();
    if (wasBehind != isBehind()) {
      wasBehind = !wasBehind;
      if (wasBehind) {
        LOG.error(REWOUND);
      } else {
        LOG.info("The storage is level with the source again.");
      }
    }
  }

  /** Another database at the recorded address is a restore of the source, and so counts as it. */
  private boolean isAgreed(Optional<RecordedSource> recorded) {
    return new Agreement(recorded).equals(agreement)
        || recorded.filter(own -> own.address().equals(source.address())).isPresent();
  }

  private void judgeSource(Progress stored) {
    Optional<RecordedSource> recorded = RecordedSource.in(log);
    boolean isNew = recorded.isEmpty() && stored.position() == 0 && stored.lastOp() == 0;
    Optional<String> objection = Optional.empty();
    if (!isNew && !isAgreed(recorded)) {
      agreement = null;
      try {
        objection = match.objection(recorded.orElse(null));
      } catch (SourceException e) {
        // A process that has been serving goes on, as in any outage of the source.
        if (refusal != null) {
          refuse(UNCHECKED + " " + e.getMessage());
        }
        throw e;
      }
    }
    if (objection.isEmpty()) {
      if (refusal != null && !refusal.equals(UNCHECKED)) {
        LOG.info("The source at {} is this storage's own. Going on.", source.address());
      }
      agreement = new Agreement(recorded);
      refusal = null;
      return;
    }
    refuse(
        "This storage was filled from %s, and the source at %s %s. Nothing is replicated or served. If that source has really taken the other's place, run: sluice confirm-source"
            .formatted(
                recorded.map(own -> "the source at " + own.address()).orElse("another source"),
                source.address(),
                objection.get()));
  }

  private void refuse(String reason) {
    if (!reason.equals(refusal)) {
      refusal = reason;
      LOG.error(reason);
      onRefusal.run();
    }
  }

  /**
   * The slot is only told positions that are stored, so if it is ahead, the store has lost some.
   */
  private SourceIdentity checkSlot() {
    while (true) {
      long sequence = log.progress().sequence();
      SourceIdentity found = source.identify(slot);
      Progress stored = log.progress();
      // The first commit precedes the first slot.
      boolean isSlotBeingMade = stored.position() == 0 && stored.sequence() != 0;
      if (isSlotBeingMade || found.slotPosition() <= stored.position()) {
        return found;
      }
      // Otherwise the slot may have been replaced meanwhile, by one at a lower position.
      if (stored.sequence() == sequence) {
        log.recordRewind(
            stored,
            "replication slot "
                + slot
                + " is ahead of it, unless that was advanced or made again by hand");
        return found;
      }
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}

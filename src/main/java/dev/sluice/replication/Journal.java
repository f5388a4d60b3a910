package dev.sluice.replication;

import dev.sluice.source.ChangeStream;
import dev.sluice.source.Source;
import dev.sluice.source.StreamEvent;
import dev.sluice.store.Batch;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.LastTransaction;
import dev.sluice.store.LogWriter;
import dev.sluice.store.Progress;
import dev.sluice.store.RowState;
import dev.sluice.store.StoreKey;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Commits the open batch together with the stream position, and only then confirms that position to
 * the source. Reads go through it too, so that they see every batch handed over before.
 */
final class Journal implements AutoCloseable {
  /** Unsynced traffic is let go after this much WAL, even before the heartbeat is due. */
  private static final long MAX_UNCONFIRMED_BYTES = 16 << 20;

  private final LogWriter store;
  private final BatchBuilder batch;
  private final CheckpointGate gate;
  private final AccessGuard guard;
  private final Registry registry;
  private final Monitor monitor;
  private final Tuning tuning;
  private final ExecutorService committer =
      Executors.newSingleThreadExecutor(Threads.named("commit"));
  private CompletableFuture<?> inFlight = CompletableFuture.completedFuture(true);
  private @Nullable Batch beingStored;
  private LongConsumer confirm = _ -> {};
  private Checkpoint published;
  private Progress handedOver;
  private long handedOverAt = System.nanoTime();
  private long position;
  private long partialTransaction;
  private long partialChanges;
  private LastTransaction last;

  Journal(
      LogWriter store,
      Progress stored,
      BatchBuilder batch,
      CheckpointGate gate,
      AccessGuard guard,
      Registry registry,
      Monitor monitor,
      Tuning tuning) {
    this.monitor = monitor;
    published = stored.checkpoint();
    this.store = store;
    this.batch = batch;
    this.gate = gate;
    this.guard = guard;
    this.registry = registry;
    this.tuning = tuning;
    handedOver = stored;
    position = stored.position();
    partialTransaction = stored.partialTransaction();
    partialChanges = stored.partialChanges();
    last = stored.lastTransaction();
  }

  /** Opens the stream after what is stored. From then on, each commit is confirmed to it. */
  ChangeStream resume(Source source, String slot) {
    ChangeStream stream = ResumedStream.open(source, slot, position, last, gate.aheadUntil());
    confirm = stream::confirm;
    return stream;
  }

  /** This transaction is the last that has been applied, wholly or in part. */
  void endsWith(StreamEvent.Begin transaction) {
    last = ResumedStream.stampOf(transaction);
  }

  long position() {
    return position;
  }

  boolean isBetweenTransactions() {
    return partialTransaction == 0;
  }

  /**
   * How many of this transaction's changes have been applied, by this process or an earlier one.
   */
  long appliedChanges(long commitPosition) {
    return commitPosition == partialTransaction ? partialChanges : 0;
  }

  void applied(long commitPosition, long changes) {
    partialTransaction = commitPosition;
    partialChanges = changes;
  }

  /** Everything up to this position has been applied. */
  void reached(long end) {
    if (end > partialTransaction) {
      applied(0, 0);
      position = Math.max(position, end);
    }
  }

  /** Forgets the old slot's positions, and stores that. */
  void restartAt(long start) {
    applied(0, 0);
    last = LastTransaction.NONE;
    gate.reset();
    position = start;
    commit();
  }

  /** The store, once it holds every batch handed over. The open batch is not in it. */
  LogWriter settled() {
    Threads.await(inFlight);
    beingStored = null;
    return store;
  }

  /** These rows' state as of every batch handed over, without waiting for the last to be stored. */
  List<RowState> rowStates(Set<StoreKey> rows) {
    throwIfFailed();
    List<RowState> stored = store.rowStates(rows);
    return beingStored == null ? stored : beingStored.applyTo(rows, stored);
  }

  /**
   * Whether there is anything to store or to publish. A position alone is stored sparingly: where
   * the store shares the source's server, each commit moves the position again.
   */
  boolean isCommitDue() {
    Checkpoint next = gate.release(position);
    Checkpoint last = handedOver.checkpoint();
    long unconfirmed = position - handedOver.position();
    return !batch.isEmpty()
        || next.op() != last.op()
        || next.layout() != last.layout()
        || unconfirmed >= MAX_UNCONFIRMED_BYTES
        || (unconfirmed > 0 && System.nanoTime() - handedOverAt >= tuning.heartbeat().toNanos());
  }

  void commit() {
    Batch closed = closeBatch();
    settled();
    store(closed);
  }

  /**
   * Lets the next batch be built while this one is written. A failure is thrown by a later call.
   */
  void commitInBackground() {
    Batch closed = closeBatch();
    settled();
    beingStored = closed;
    inFlight = CompletableFuture.runAsync(() -> store(closed), committer);
  }

  void throwIfFailed() {
    if (inFlight.isDone()) {
      settled();
    }
  }

  private Batch closeBatch() {
    guard.awaitVisible();
    handedOver =
        new Progress(
            handedOver.sequence() + 1,
            batch.lastOp(),
            gate.release(position),
            position,
            partialTransaction,
            partialChanges,
            gate.aheadUntil(),
            last);
    handedOverAt = System.nanoTime();
    Deployment active = registry.active();
    return batch.build(
        handedOver,
        owner ->
            owner == WriteCheckpoints.MANAGED
                || (active != null && active.owners().contains(owner)));
  }

  private void store(Batch closed) {
    ReplicationMetrics.COMMIT.record(() -> store.commit(closed));
    monitor.moved();
    // The source may recycle WAL once it is confirmed, so confirming first would let a crash lose
    // it.
    confirm.accept(closed.progress().position());
    if (!closed.progress().checkpoint().equals(published)) {
      published = closed.progress().checkpoint();
      if (published.layout() != 0) {
        monitor.published();
      }
    }
  }

  @Override
  public void close() {
    committer.shutdownNow();
  }
}

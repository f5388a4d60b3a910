package dev.sluice.store;

import java.util.concurrent.atomic.AtomicBoolean;

/** One term as leader: what a {@link LogWriter} does alike in every database. */
public abstract class LeaderTerm implements LogWriter {
  private final long token;
  private final StoreListener listener;
  private final History history;
  private final long rewoundAt;
  private final AtomicBoolean closed = new AtomicBoolean();

  private volatile boolean hasCommitted;

  protected LeaderTerm(long token, LeasedStore store) {
    this.token = token;
    listener = store.listeners;
    history = store.history;
    rewoundAt = history.seen().rewoundAt();
  }

  /**
   * Stores the whole batch or none of it, provided that the store has this token, this rewind and
   * the sequence number before the batch's.
   */
  protected abstract void write(Batch batch, long rewoundAt);

  /** What a failed {@link #write} throws: a {@link FencedException} if the lease was taken. */
  protected abstract RuntimeException explained(RuntimeException failure);

  /** Gives up the lease and the connections. Called once. */
  protected abstract void end();

  protected final long token() {
    return token;
  }

  protected final boolean isOpen() {
    return !closed.get();
  }

  @Override
  public final void commit(Batch batch) {
    long sequence = batch.progress().sequence();
    try {
      write(
          hasCommitted
              ? batch
              : batch.withDocument(Terms.DOCUMENT, history.terms().textWith(token, sequence)),
          rewoundAt);
    } catch (RuntimeException e) {
      // Perhaps only the answer was lost, and this process ignores its own notifications.
      listener.committedElsewhere();
      throw explained(e);
    }
    hasCommitted = true;
    history.saw(new Head(token, sequence, rewoundAt));
    listener.committed(batch.commit(), batch.chunks());
  }

  @Override
  public final void close() {
    if (closed.compareAndSet(false, true)) {
      // An interrupt is how the writer is told to stop, and would cut these steps short.
      boolean interrupted = Thread.interrupted();
      end();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}

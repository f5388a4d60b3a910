package dev.sluice.store;

import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens for other processes' writes, and reconnects for as long as it is open. */
public abstract class NotificationLoop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NotificationLoop.class);
  private static final Duration RETRY_DELAY = Duration.ofMillis(500);

  protected final StoreListener listener;

  // Interrupting a virtual thread ends its wait on a socket, which is how close() stops it.
  private final Thread thread = Thread.ofVirtual().name("store-listener").unstarted(this::run);
  private volatile boolean closed;
  private boolean failing;

  protected NotificationLoop(StoreListener listener) {
    this.listener = listener;
  }

  /** Connects, calls {@link #connected}, and then delivers for as long as {@link #isOpen}. */
  protected abstract void listen() throws Exception;

  public final void start() {
    thread.start();
  }

  /** Anything may have been written while there was no connection. */
  protected final void connected() {
    failing = false;
    listener.committedElsewhere();
    listener.planSaved();
    listener.writeCheckpointRequested();
    listener.requestQueued();
  }

  protected final boolean isOpen() {
    return !closed;
  }

  private void run() {
    while (!closed) {
      try {
        listen();
      } catch (Exception e) {
        if (!closed && !failing) {
          LOG.warn("Lost the storage database's notifications; reconnecting: {}", e.getMessage());
        }
        failing = true;
      }
      try {
        Thread.sleep(RETRY_DELAY);
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  @Override
  public final void close() {
    closed = true;
    thread.interrupt();
  }
}

package dev.sluice.store;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes each event to all of a store's subscribers. */
public final class StoreListeners implements StoreListener {
  private static final Logger LOG = LoggerFactory.getLogger(StoreListeners.class);

  private final List<StoreListener> listeners = new CopyOnWriteArrayList<>();

  /** Returns the action that removes the listener again. */
  public Runnable add(StoreListener listener) {
    listeners.add(listener);
    return () -> listeners.remove(listener);
  }

  @Override
  public void committed(Commit commit, List<Chunk> chunks) {
    tell(listener -> listener.committed(commit, chunks));
  }

  @Override
  public void committedElsewhere() {
    tell(StoreListener::committedElsewhere);
  }

  @Override
  public void rewound() {
    tell(StoreListener::rewound);
  }

  @Override
  public void planSaved() {
    tell(StoreListener::planSaved);
  }

  @Override
  public void writeCheckpointRequested() {
    tell(StoreListener::writeCheckpointRequested);
  }

  @Override
  public void requestQueued() {
    tell(StoreListener::requestQueued);
  }

  @Override
  public void compacted(StoreKey bucket) {
    tell(listener -> listener.compacted(bucket));
  }

  private void tell(Consumer<StoreListener> event) {
    for (StoreListener listener : listeners) {
      try {
        event.accept(listener);
      } catch (RuntimeException e) {
        // The write has happened, so it must not look to the writer as if it had failed.
        LOG.error("A store listener failed.", e);
      }
    }
  }
}

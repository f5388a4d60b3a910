package dev.sluice.sync;

import dev.sluice.store.Checkpoint;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Holds the checkpoint being served, and knows which connections depend on each bucket and lookup
 * key. Publishing costs the keys touched and their watchers, however many others there are.
 *
 * <p>A connection that does not keep up only gathers a set of its own keys, so it needs no queue.
 */
public final class WatchIndex {
  /**
   * What has happened to one connection's keys since it last asked.
   *
   * @param everything whether any key may have changed, named or not
   */
  record Changes(Checkpoint checkpoint, Set<StoreKey> keys, boolean everything) {}

  private final Map<StoreKey, Set<Watch>> byKey = new HashMap<>();
  private final Set<Watch> watches = new HashSet<>();
  private volatile Checkpoint checkpoint = Checkpoint.NONE;
  private volatile boolean closed;

  Checkpoint checkpoint() {
    return checkpoint;
  }

  boolean isClosed() {
    return closed;
  }

  synchronized boolean isWatched(StoreKey key) {
    return byKey.containsKey(key);
  }

  synchronized Watch open() {
    var watch = new Watch();
    watches.add(watch);
    return watch;
  }

  /** Moves to a checkpoint that differs from the last one only at these keys. */
  void publish(Checkpoint next, Collection<StoreKey> touched) {
    List<Watch> toWake = new ArrayList<>();
    synchronized (this) {
      checkpoint = next;
      for (StoreKey key : touched) {
        for (Watch watch : byKey.getOrDefault(key, Set.of())) {
          if (!watch.hasChanges()) {
            toWake.add(watch);
          }
          watch.touched.add(key);
        }
      }
    }
    toWake.forEach(Watch::wake);
  }

  /** Moves to a checkpoint at which anything may have changed. */
  void publishToAll(Checkpoint next) {
    List<Watch> toWake;
    synchronized (this) {
      checkpoint = next;
      toWake = List.copyOf(watches);
      toWake.forEach(watch -> watch.everything = true);
    }
    toWake.forEach(Watch::wake);
  }

  /** Wakes every connection, for it to end. */
  synchronized void close() {
    closed = true;
    watches.forEach(Watch::wake);
  }

  /** One connection's entry, for use by that connection's thread. */
  public final class Watch implements AutoCloseable {
    private final Semaphore signal = new Semaphore(0);
    private Set<StoreKey> followed = Set.of();
    private Set<StoreKey> touched = new HashSet<>();
    private boolean everything = true;
    private volatile boolean ended;

    /** Wakes the connection, for it to end. Any thread may call this. */
    void end() {
      ended = true;
      wake();
    }

    public boolean hasEnded() {
      return ended || closed;
    }

    /** Replaces the keys that matter, which the caller reads as of {@code asOf}. */
    void follow(Set<StoreKey> keys, Checkpoint asOf) {
      List<StoreKey> added = keys.stream().filter(key -> !followed.contains(key)).toList();
      List<StoreKey> dropped = followed.stream().filter(key -> !keys.contains(key)).toList();
      followed = keys;
      synchronized (WatchIndex.this) {
        dropped.forEach(this::unlink);
        added.forEach(key -> byKey.computeIfAbsent(key, _ -> HashSet.newHashSet(1)).add(this));
        // Nobody noted what happened to the new keys since then.
        if (checkpoint.op() != asOf.op()) {
          touched.addAll(added);
        }
      }
    }

    public boolean hasChanges() {
      synchronized (WatchIndex.this) {
        return everything || !touched.isEmpty();
      }
    }

    boolean anyTouched(Predicate<StoreKey> test) {
      synchronized (WatchIndex.this) {
        return touched.stream().anyMatch(test);
      }
    }

    Changes take() {
      synchronized (WatchIndex.this) {
        var changes = new Changes(checkpoint, touched, everything);
        touched = new HashSet<>();
        everything = false;
        return changes;
      }
    }

    /** Forgets the changes so far, for a reader that looks at all its keys each time. */
    public void clear() {
      take();
    }

    /** Makes up for changes that were taken but could not be acted on. */
    void touchEverything() {
      synchronized (WatchIndex.this) {
        everything = true;
      }
    }

    /** Waits until there may be changes, or the index is closed, or the time is up. */
    public void await(long millis) throws InterruptedException {
      if (signal.tryAcquire(millis, TimeUnit.MILLISECONDS)) {
        signal.drainPermits();
      }
    }

    private void wake() {
      signal.release();
    }

    private void unlink(StoreKey key) {
      byKey.computeIfPresent(key, (_, all) -> all.remove(this) && all.isEmpty() ? null : all);
    }

    @Override
    public void close() {
      synchronized (WatchIndex.this) {
        followed.forEach(this::unlink);
        watches.remove(this);
      }
    }
  }
}

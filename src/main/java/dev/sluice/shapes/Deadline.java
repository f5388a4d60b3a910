package dev.sluice.shapes;

import dev.sluice.replication.ShapeException;
import dev.sluice.sync.WatchIndex.Watch;
import java.time.Duration;

/** When a request stops waiting. */
record Deadline(long nanoTime) {
  static Deadline after(Duration wait) {
    return new Deadline(System.nanoTime() + wait.toNanos());
  }

  Deadline orSooner(Deadline other) {
    return other.nanoTime - nanoTime < 0 ? other : this;
  }

  boolean hasPassed() {
    return System.nanoTime() - nanoTime >= 0;
  }

  /** Waits until the watch has seen a change, but no longer than this deadline or {@code most}. */
  void await(Watch watch, Duration most) throws InterruptedException {
    if (!watch.hasEnded()) {
      watch.await(Math.ceilDiv(Math.min(nanoTime - System.nanoTime(), most.toNanos()), 1_000_000));
    }
    if (watch.hasEnded()) {
      throw new ShapeException(null, "The service is shutting down.");
    }
    watch.clear();
  }
}

package dev.sluice.replication;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;

/** Replication's threads. They are platform threads, so that busy downloads cannot starve them. */
final class Threads {
  private Threads() {}

  static ThreadFactory named(String name) {
    return Thread.ofPlatform().name("replication-" + name).daemon().factory();
  }

  static Thread start(String name, Runnable work) {
    Thread thread = named(name).newThread(work);
    thread.start();
    return thread;
  }

  /** Waits for the result, and throws its failure as it was thrown. */
  static <T> T await(Future<T> result) {
    try {
      return result.get();
    } catch (InterruptedException e) {
      throw interrupted(e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }

  static void sleep(Duration time) {
    try {
      Thread.sleep(time);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  /** An interrupt means that replication is closing; the exception unwinds the thread. */
  static CancellationException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    var cancelled = new CancellationException("Replication is closing.");
    cancelled.initCause(cause);
    return cancelled;
  }
}

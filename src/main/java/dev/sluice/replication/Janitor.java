package dev.sluice.replication;

import dev.sluice.store.LogCleaner;
import dev.sluice.store.LogStore;
import dev.sluice.store.Progress;
import dev.sluice.store.StoreKey;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/**
 * Deletes, in slices, what no checkpoint of the last while needs: ended lookup entries, old commit
 * records, and the data of retired definitions.
 */
final class Janitor implements Runnable {
  private static final String SUBJECT = "clean-up";
  private static final int SLICE = 2_000;

  private final LogStore log;
  private final LogCleaner cleaner;
  private final Monitor monitor;
  private final Duration retention;

  Janitor(LogStore log, LogCleaner cleaner, Monitor monitor, Duration retention) {
    this.log = log;
    this.cleaner = cleaner;
    this.monitor = monitor;
    this.retention = retention;
  }

  @Override
  public void run() {
    Progress cleanedUpTo = Progress.NONE;
    Progress sampled = Progress.NONE;
    try {
      while (true) {
        try {
          if (sampled.sequence() != cleanedUpTo.sequence()) {
            clean(sampled);
            cleanedUpTo = sampled;
          }
          sampled = log.progress();
          monitor.report(SUBJECT, List.of());
        } catch (RuntimeException e) {
          if (!Thread.currentThread().isInterrupted()) {
            monitor.failed(SUBJECT, "Could not delete old data", e);
          }
        }
        Threads.sleep(retention);
      }
    } catch (CancellationException _) {
      // The next leader finds the same garbage.
    }
  }

  private void clean(Progress old) {
    long horizon = old.checkpoint().op();
    cleaner.raiseHorizon(horizon);
    inSlices(() -> cleaner.pruneCommits(old.sequence() - 1, SLICE));
    inSlices(() -> cleaner.pruneLookups(SLICE));
    log.documents(Documents.GARBAGE)
        .forEach((name, text) -> {
          Garbage garbage = Documents.read(text, Garbage.class);
          if (garbage.op() <= horizon) {
            delete(garbage);
            cleaner.deleteDocument(name);
          }
        });
  }

  private void delete(Garbage garbage) {
    garbage.layouts().forEach(layout -> cleaner.deleteDocument(Documents.LAYOUTS + layout));
    garbage.owners().forEach(owner -> inSlices(() -> cleaner.deleteOwned(owner, SLICE)));
    for (Garbage.Sweep sweep : garbage.sweeps()) {
      Optional<StoreKey> after = Optional.of(StoreKey.before(sweep.table()));
      while (after.isPresent()) {
        after = cleaner.sweepRowStates(after.get(), sweep.retired(), sweep.filled(), SLICE);
        pause();
      }
    }
  }

  private static void inSlices(BooleanSupplier slice) {
    while (slice.getAsBoolean()) {
      pause();
    }
  }

  /** Leaves the store some air, and notices an interrupt. */
  private static void pause() {
    Threads.sleep(Duration.ofMillis(5));
  }
}

package dev.sluice.replication;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.sluice.source.Problem;
import dev.sluice.store.BehindHorizonException;
import dev.sluice.store.Commit;
import dev.sluice.store.DamagedChunkException;
import dev.sluice.store.LatestOperations;
import dev.sluice.store.LogCleaner;
import dev.sluice.store.LogStore;
import dev.sluice.store.Progress;
import dev.sluice.store.StoreKey;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/**
 * Removes, in slices, what no checkpoint of the last while needs: superseded operations, ended
 * lookup entries, old commit records, and the data of retired definitions.
 */
final class Janitor implements Runnable {
  private static final String SUBJECT = "clean-up";
  private static final int SLICE = 2_000;

  /**
   * A sweep reads all of a table's row state, so it is followed by a rest this many times as long.
   */
  private static final int SWEEP_REST = 10;

  private static final int COMMITS_PER_READ = 200;
  private static final int MAX_BUCKETS_HELD = 100_000;

  private final LogStore log;
  private final LogCleaner cleaner;
  private final Compactor compactor;
  private final ErasureSweep erasure;
  private final HeldValueSweeper held;
  private final Monitor monitor;
  private final Duration retention;

  /** By the family whose bucket is damaged, until that is deleted. */
  private final Map<Integer, Problem> damage = new HashMap<>();

  /** By table, when its rest ends. */
  private final Map<Integer, Long> resting = new HashMap<>();

  private long compactedSequence;

  Janitor(
      LogStore log,
      LogCleaner cleaner,
      Reviver reviver,
      ErasureSweep erasure,
      HeldValueSweeper held,
      Monitor monitor,
      Duration retention) {
    this.compactor =
        new Compactor(
            log, cleaner, LatestOperations.MAX_ROWS, reviver::reviveIfWorthwhile, this::noteDamage);
    this.erasure = erasure;
    this.held = held;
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
          if (sampled.sequence() != cleanedUpTo.sequence() && clean(sampled)) {
            cleanedUpTo = sampled;
          }
          if (sampled.checkpoint().op() > 0) {
            erasure.advance(compactor, sampled.checkpoint().op());
          }
          sampled = log.progress();
          monitor.report(SUBJECT, List.copyOf(damage.values()));
        } catch (BehindHorizonException _) {
          // A manual compaction has moved the horizon further.
          sampled = Progress.NONE;
          cleanedUpTo = Progress.NONE;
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

  /** Returns false if some garbage has been left for later. */
  private boolean clean(Progress old) {
    long horizon = old.checkpoint().op();
    cleaner.raiseHorizon(horizon);
    inSlices(() -> cleaner.pruneLookups(SLICE));
    Map<String, Garbage> due = new LinkedHashMap<>();
    log.documents(Documents.GARBAGE)
        .forEach((name, text) -> due.put(name, Documents.read(text, Garbage.class)));
    due.values().removeIf(garbage -> garbage.op() > horizon);
    resting.values().removeIf(end -> System.nanoTime() - end >= 0);
    boolean leavesSome =
        due.values()
            .removeIf(garbage ->
                garbage.sweeps().stream().map(Garbage.Sweep::table).anyMatch(resting::containsKey));
    compactor.compact(
        due.values().stream()
            .flatMap(garbage -> garbage.buckets().stream())
            .map(StoreKey::new)
            .distinct()
            .toList(),
        horizon,
        Compactor.Due.ALWAYS);
    // Dropped shapes ask for many sweeps of one table, and one pass serves them all.
    due.values().stream()
        .flatMap(garbage -> garbage.sweeps().stream())
        .collect(groupingBy(Garbage.Sweep::table))
        .forEach(this::sweep);
    due.forEach((name, garbage) -> {
      delete(garbage);
      cleaner.deleteDocument(name);
    });
    inSlices(() -> compactWritten(old));
    return !leavesSome;
  }

  /**
   * The commit records say which buckets were written, and are deleted only once those have been
   * looked at. The last one stays, for readers that follow them. Returns whether there are more.
   */
  private boolean compactWritten(Progress old) {
    Set<StoreKey> buckets = new HashSet<>();
    long seen = compactedSequence;
    boolean more = true;
    while (more && buckets.size() < MAX_BUCKETS_HELD) {
      List<Commit> commits =
          log.commitsAfter(seen, COMMITS_PER_READ).stream()
              .takeWhile(commit ->
                  commit.sequence() <= old.sequence() && commit.lastOp() <= old.checkpoint().op())
              .toList();
      for (Commit commit : commits) {
        commit.chunks().forEach(header -> buckets.add(header.bucket()));
        seen = commit.sequence();
      }
      more = commits.size() == COMMITS_PER_READ;
    }
    compactor.compact(buckets, old.checkpoint().op(), Compactor.Due.IF_GROWN);
    compactedSequence = seen;
    inSlices(() -> cleaner.pruneCommits(compactedSequence - 1, SLICE));
    return more;
  }

  private void noteDamage(DamagedChunkException cause) {
    damage.putIfAbsent(
        cause.owner(),
        new Problem(true, cause.getMessage() + " To replace them, reprocess the sync config."));
  }

  private void delete(Garbage garbage) {
    garbage.owners().forEach(damage::remove);
    garbage.layouts().forEach(layout -> cleaner.deleteDocument(Documents.LAYOUTS + layout));
    garbage.owners().forEach(owner -> inSlices(() -> cleaner.deleteOwned(owner, SLICE)));
  }

  private void sweep(int table, List<Garbage.Sweep> sweeps) {
    long start = System.nanoTime();
    Set<Integer> retired =
        sweeps.stream().flatMap(sweep -> sweep.retired().stream()).collect(toSet());
    Set<Integer> filled =
        sweeps.stream().flatMap(sweep -> sweep.filled().stream()).collect(toSet());
    Optional<StoreKey> after = Optional.of(StoreKey.before(table));
    while (after.isPresent()) {
      after = cleaner.sweepRowStates(after.get(), retired, filled, SLICE);
      pause();
    }
    if (!retired.isEmpty()) {
      held.sweep(table);
    }
    long end = System.nanoTime();
    resting.put(table, end + SWEEP_REST * (end - start));
  }

  static void inSlices(BooleanSupplier slice) {
    while (slice.getAsBoolean()) {
      pause();
    }
  }

  /** Leaves the store some air, and notices an interrupt. */
  private static void pause() {
    Threads.sleep(Duration.ofMillis(5));
  }
}

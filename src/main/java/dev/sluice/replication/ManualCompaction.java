package dev.sluice.replication;

import dev.sluice.store.LatestOperations;
import dev.sluice.store.LogCleaner;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreKey;
import java.util.Collection;
import java.util.List;

/** Compacts at once and on request, beside a running service or without one. */
public final class ManualCompaction {
  private static final int SLICE = 2_000;

  private final LogCleaner cleaner;
  private final Compactor compactor;
  private final long horizon;

  /** From here on, readers of an older checkpoint than the newest start their round again. */
  public ManualCompaction(LogStore log) {
    cleaner = log.cleaner();
    // Only the leader can append, so old rows stay where they are.
    compactor =
        new Compactor(
            log,
            cleaner,
            LatestOperations.MAX_ROWS,
            (_, _) -> {},
            e -> {
              throw e;
            });
    horizon = log.progress().checkpoint().op();
    cleaner.raiseHorizon(horizon);
  }

  public void compact(Collection<StoreKey> buckets) {
    compactor.compact(buckets, horizon, Compactor.Due.ALWAYS);
  }

  /** Returns how many buckets there are. */
  public long compactAll() {
    long count = 0;
    List<StoreKey> buckets = cleaner.bucketsAfter(StoreKey.before(0), SLICE);
    while (!buckets.isEmpty()) {
      compact(buckets);
      count += buckets.size();
      buckets = cleaner.bucketsAfter(buckets.getLast(), SLICE);
    }
    return count;
  }

  public void pruneLookups() {
    Janitor.inSlices(() -> cleaner.pruneLookups(SLICE));
  }
}

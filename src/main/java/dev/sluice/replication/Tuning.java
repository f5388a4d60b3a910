package dev.sluice.replication;

import dev.sluice.store.LogStore;
import java.time.Duration;

/**
 * Sizes and intervals. Tests shrink them, to reach every edge with few rows.
 *
 * @param batchChanges the most stream changes, or retracted rows, in one batch
 * @param batchBytes a batch, a piece of a snapshot or a group of large values ends after this much
 * @param smallTableBytes up to this much is read straight into live buckets, holding checkpoints
 * @param catalogInterval how often the catalog is compared with the tracked tables
 * @param heartbeat how often the position is stored while no synced table changes
 * @param retention how long a checkpoint stays readable after a newer one, at least
 * @param stall how long nothing may move before that is a problem
 * @param longestRetry the wait after a failure doubles up to this
 */
record Tuning(
    int batchChanges,
    int batchBytes,
    long smallTableBytes,
    Duration lease,
    Duration catalogInterval,
    Duration heartbeat,
    Duration retention,
    Duration stall,
    Duration longestRetry) {
  static final long SMALL_TABLE_BYTES = 48 << 20;

  static Tuning forStore(LogStore log) {
    return new Tuning(
        5_000,
        (int)
            Math.min(
                Math.min(12 << 20, log.maxBatchBytes()), Runtime.getRuntime().maxMemory() / 40),
        SMALL_TABLE_BYTES,
        Duration.ofSeconds(3),
        Duration.ofSeconds(3),
        Duration.ofSeconds(10),
        Duration.ofSeconds(10),
        Duration.ofSeconds(20),
        Duration.ofSeconds(5));
  }
}

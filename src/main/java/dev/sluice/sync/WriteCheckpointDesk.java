package dev.sluice.sync;

import dev.sluice.replication.Deployment;
import dev.sluice.replication.WriteCheckpoints;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreKey;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Hands out write checkpoint numbers. Replication confirms them later. */
final class WriteCheckpointDesk {
  private static final int MAX_REQUESTS = 500;

  // In epoch milliseconds, from 2004 to 2109. No device counts that high by itself.
  private static final long EARLIEST_ADOPTION = 1L << 40;
  private static final long LATEST_ADOPTION = 1L << 42;

  private final LogStore log;
  private final Supplier<Deployment> active;
  private final Semaphore places = new Semaphore(MAX_REQUESTS);

  WriteCheckpointDesk(LogStore log, Supplier<Deployment> active) {
    this.log = log;
    this.active = active;
  }

  /**
   * A store that goes back forgets numbers that devices are waiting for. So the time of the rewind
   * counts as confirmed to every device, as in {@link #adopt}, and new numbers lie above it.
   */
  static long floor(LogStore log) {
    return TimeUnit.MICROSECONDS.toMillis(log.rewoundAt());
  }

  /** The device's next number. */
  long next(Device device) {
    return request(
        device,
        key -> {
          long number = log.writeCheckpoints().increment(key);
          return number > floor(log) ? number : log.writeCheckpoints().raise(key, floor(log) + 1);
        });
  }

  /** Takes a number that the device has chosen, and returns the highest that it has had. */
  long accept(Device device, long number) {
    return request(
        device,
        key -> {
          long stored = log.writeCheckpoints().raise(key, Math.max(number, floor(log)));
          // An adopted device may still count from its old numbers, and needs a new one each time.
          boolean adopted = stored >= EARLIEST_ADOPTION && stored <= LATEST_ADOPTION;
          return adopted && number < stored ? log.writeCheckpoints().increment(key) : stored;
        });
  }

  /**
   * A device that last synced elsewhere may be waiting for a number that it was given there, and
   * would show nothing new until its next upload. So it is confirmed one that is higher than any
   * such: the time. All that it has uploaded was committed before now.
   */
  void adopt(Device device) {
    if (!WriteCheckpoints.isCustom(active.get())) {
      log.writeCheckpoints().raise(key(device), System.currentTimeMillis());
    }
  }

  private static StoreKey key(Device device) {
    return WriteCheckpoints.managedKey(device.user(), device.client());
  }

  private long request(Device device, ToLongFunction<StoreKey> store) {
    if (WriteCheckpoints.isCustom(active.get())) {
      throw new ApiException(
          422,
          "PSYNC_S2001",
          "Write checkpoints come from the source database.",
          "The sync config has an event for them. Have the app's backend write the number there.");
    }
    if (!places.tryAcquire()) {
      throw new ApiException(
          429,
          "PSYNC_S2304",
          "Too many write checkpoint requests at once: the limit is " + MAX_REQUESTS + ".",
          null);
    }
    try {
      return store.applyAsLong(key(device));
    } finally {
      places.release();
    }
  }
}

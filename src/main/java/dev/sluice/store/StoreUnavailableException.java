package dev.sluice.store;

import org.jspecify.annotations.Nullable;

/** A store cannot be opened. The message names the cause and the remedy. */
public final class StoreUnavailableException extends RuntimeException {
  public StoreUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  public static StoreUnavailableException leaseIsHeld() {
    return new StoreUnavailableException(
        "A running service holds the lease on this storage. Stop every process first."
            + " The lease of one that was killed runs out in a few seconds.",
        null);
  }
}

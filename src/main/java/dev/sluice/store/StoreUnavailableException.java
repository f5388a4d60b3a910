package dev.sluice.store;

import org.jspecify.annotations.Nullable;

/** A store cannot be opened. The message names the cause and the remedy. */
public final class StoreUnavailableException extends RuntimeException {
  public StoreUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

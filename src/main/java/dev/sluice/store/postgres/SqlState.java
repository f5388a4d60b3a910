package dev.sluice.store.postgres;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;

/** The Postgres errors that the store tells apart. */
enum SqlState {
  /** Raised by the function {@code sluice.fence}. */
  FENCED("SL001"),
  LOCK_NOT_AVAILABLE("55P03"),
  UNDEFINED_TABLE("42P01");

  private final String code;

  SqlState(String code) {
    this.code = code;
  }

  boolean caused(Throwable failure) {
    return driverError(failure).filter(error -> code.equals(error.getSQLState())).isPresent();
  }

  /** What the driver said, without the wrapping of the libraries above it. */
  static String message(Throwable failure) {
    return driverError(failure)
        .map(error ->
            error.getMessage() + (error.getCause() instanceof IOException io ? " " + io : ""))
        .orElseGet(failure::toString);
  }

  private static Optional<SQLException> driverError(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SQLException error) {
        return Optional.of(error);
      }
    }
    return Optional.empty();
  }
}

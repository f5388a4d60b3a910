package dev.sluice;

import dev.sluice.config.ConfigException;
import org.slf4j.LoggerFactory;
import org.springframework.boot.web.server.PortInUseException;

/** Tells the user, in one message, why the service did not start. */
final class FailedStart {
  private static final int EXIT_CODE = 150;

  private FailedStart() {}

  /** Prints the cause and returns the process's exit code. */
  static int report(Exception failure) {
    if (Logging.isConfigured()) {
      LoggerFactory.getLogger(FailedStart.class).debug("Start-up failed", failure);
    }
    System.err.println("Sluice cannot start. " + explain(failure));
    return EXIT_CODE;
  }

  private static String explain(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ConfigException) {
        return String.valueOf(cause.getMessage());
      }
      if (cause instanceof PortInUseException taken) {
        return "Port %d is in use. Stop what listens there, or choose another port."
            .formatted(taken.getPort());
      }
    }
    return failure.getMessage() == null ? failure.toString() : failure.getMessage();
  }
}

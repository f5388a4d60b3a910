package dev.sluice;

import dev.sluice.config.ConfigException;
import org.slf4j.LoggerFactory;
import org.springframework.boot.web.server.PortInUseException;
import picocli.CommandLine;

/** Tells the user, in one message, why a command failed. */
final class Failure {
  /** PowerSync's exit code for a failed start. */
  static final int CANNOT_START = 150;

  private Failure() {}

  /** Prints the cause and returns the process's exit code. */
  static int report(Exception failure, CommandLine command) {
    if (Logging.isConfigured()) {
      LoggerFactory.getLogger(Failure.class).debug("The command failed", failure);
    }
    int exitCode = command.getCommandSpec().exitCodeOnExecutionException();
    System.err.println(
        (exitCode == CANNOT_START ? "Sluice cannot start. " : "") + explain(failure));
    return exitCode;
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

package dev.sluice.source.postgres;

import dev.sluice.source.SourceException;
import java.sql.SQLException;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** An error from the driver or the server, with its SQLSTATE. */
final class PostgresException extends SourceException {
  private final String state;

  PostgresException(String context, SQLException cause) {
    super(context + ": " + reason(cause), cause);
    state = String.valueOf(cause.getSQLState());
  }

  /** Whether the SQLSTATE is this code, or of this class. */
  boolean is(String codeOrClass) {
    return state.startsWith(codeOrClass);
  }

  static String reason(SQLException error) {
    // The pool wraps the failure of its last attempt in a timeout.
    if (!(error instanceof PSQLException) && error.getCause() instanceof SQLException cause) {
      return reason(cause);
    }
    ServerErrorMessage fromServer =
        error instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
    return String.valueOf(fromServer == null ? error.getMessage() : fromServer.getMessage());
  }
}

package dev.sluice.source.postgres;

import dev.sluice.source.SourceException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** An error from the driver or the server, with its SQLSTATE. */
final class PostgresException extends SourceException {
  /** Classes of SQLSTATE whose messages may quote a value. */
  private static final Set<String> ABOUT_DATA = Set.of("22", "23", "P0");

  private static final Set<String> ABOUT_SQL = Set.of("0A", "21", "25", "2F", "3F", "42", "54");

  private static final String CANCELLED = "57014";
  private static final String UNBOUND_PARAMETER = "08P01";

  private final String state;
  private final String reason;

  PostgresException(String context, SQLException cause) {
    this(context, String.valueOf(cause.getSQLState()), reason(cause), cause);
  }

  private PostgresException(
      String context, String state, String reason, @Nullable SQLException cause) {
    super(context + ": " + reason, cause);
    this.state = state;
    this.reason = reason;
  }

  /** For a statement that has looked at rows, which must stay out of logs. */
  static PostgresException withoutData(String context, SQLException cause) {
    String state = String.valueOf(cause.getSQLState());
    return ABOUT_DATA.contains(state.substring(0, 2))
        ? new PostgresException(
            context,
            state,
            "a value in a row raised SQLSTATE " + state + "; the source's log has the details",
            null)
        : new PostgresException(context, cause);
  }

  boolean is(String sqlState) {
    return state.equals(sqlState);
  }

  @Override
  public boolean isAboutTheStatement() {
    String errorClass = state.substring(0, 2);
    return ABOUT_DATA.contains(errorClass)
        || ABOUT_SQL.contains(errorClass)
        || is(UNBOUND_PARAMETER);
  }

  boolean isTimeout() {
    return is(CANCELLED);
  }

  String reason() {
    return reason;
  }

  private static String reason(SQLException error) {
    // The pool wraps the failure of its last attempt in a timeout.
    if (!(error instanceof PSQLException) && error.getCause() instanceof SQLException cause) {
      return reason(cause);
    }
    // The driver says only that the attempt failed, for an unknown host as for a rejected address.
    if (error.getCause() instanceof IOException cause) {
      return error.getMessage() + " " + cause;
    }
    ServerErrorMessage fromServer =
        error instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
    return String.valueOf(fromServer == null ? error.getMessage() : fromServer.getMessage());
  }
}

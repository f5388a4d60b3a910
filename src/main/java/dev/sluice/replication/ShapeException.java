package dev.sluice.replication;

import dev.sluice.sql.SqlException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A shape cannot be served as it was asked for. The message is for the client. */
public final class ShapeException extends RuntimeException {
  private final @Nullable String parameter;

  /** {@code parameter} is the one at fault, or null if trying again later may help. */
  public ShapeException(@Nullable String parameter, String message) {
    super(message, null, false, false);
    this.parameter = parameter;
  }

  public @Nullable String parameter() {
    return parameter;
  }

  /** Blames the parameter for any fault in the SQL that {@code reader} reads. */
  public static <T> T blaming(String parameter, Supplier<T> reader) {
    try {
      return reader.get();
    } catch (SqlException e) {
      throw new ShapeException(parameter, String.valueOf(e.getMessage()));
    }
  }
}

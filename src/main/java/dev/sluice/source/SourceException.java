package dev.sluice.source;

import org.jspecify.annotations.Nullable;

/** The source failed, or is set up wrong. The message is for operators and holds no row data. */
public class SourceException extends RuntimeException {
  public SourceException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /** Whether a statement is at fault, as by failing on some row, and not the source itself. */
  public boolean isAboutTheStatement() {
    return false;
  }
}

package dev.sluice.sql;

/** An expression met a value that it cannot work on. The message never quotes that value. */
public class EvaluationException extends RuntimeException {
  public EvaluationException(String message) {
    // A column of bad values throws once a row, and the trace would say nothing new.
    super(message, null, false, false);
  }
}

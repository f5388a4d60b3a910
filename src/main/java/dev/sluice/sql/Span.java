package dev.sluice.sql;

/** A stretch of the file that some SQL came from. The end is exclusive. */
public record Span(int start, int end) {
  public Span through(Span last) {
    return new Span(start, last.end);
  }
}

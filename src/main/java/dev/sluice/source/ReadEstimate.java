package dev.sluice.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a table would be read under a filter. */
public sealed interface ReadEstimate {
  /**
   * The source accepts the filter. The numbers are its planner's guesses.
   *
   * @param predicate the condition that is sent, or null for none
   * @param indexes those that find the rows; if empty, the whole table is read by ranges of pages
   * @param indexStatements statements that create indexes which would spare most of the reading
   */
  record Accepted(
      @Nullable String predicate,
      long rowsRead,
      long rowsKept,
      List<String> indexes,
      List<String> indexStatements)
      implements ReadEstimate {}

  /** The source refuses the explicit filter, in these words. */
  record Rejected(String reason) implements ReadEstimate {}
}

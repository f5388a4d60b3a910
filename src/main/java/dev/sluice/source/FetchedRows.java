package dev.sluice.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows read by key.
 *
 * @param versions one for each of the first keys asked for, in order; at least one
 */
public record FetchedRows(List<Version> versions, Visibility visibility) {
  /**
   * A row as it is now.
   *
   * @param row null if no row has the key
   * @param writtenBy the transaction or subtransaction that wrote it, or 0
   * @param excluded whether the row exists but fails the filter
   */
  public record Version(@Nullable SourceRow row, long writtenBy, boolean excluded) {}
}

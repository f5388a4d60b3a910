package dev.sluice.replication;

import dev.sluice.source.StreamEvent;
import org.jspecify.annotations.Nullable;

/**
 * One streamed change to a row of one tracked table.
 *
 * @param from the state under the old key; null for an insert
 * @param to the state under the new key, which is {@code from} if that is unchanged; null for a
 *     delete
 * @param number counts the changes of its transaction, from 1
 */
record RowEdit(
    FollowedTable table,
    StreamEvent.Begin transaction,
    long number,
    StreamEvent.RowChange change,
    @Nullable RowRecord from,
    @Nullable RowRecord to) {
  /** One change is an edit for each incarnation of its table. */
  boolean isSameChange(RowEdit other) {
    return number == other.number && transaction.equals(other.transaction);
  }
}

package dev.sluice.replication;

import dev.sluice.source.StreamEvent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A transaction, or as much of it as fits a batch.
 *
 * @param begin null for a part that only moves the position
 * @param firstChange how many of the transaction's changes came in earlier parts
 * @param end the position after its commit, or 0 if more parts follow
 */
record TransactionPart(
    StreamEvent.@Nullable Begin begin,
    long firstChange,
    List<StreamEvent> changes,
    long bytes,
    long end) {
  boolean isWhole() {
    return firstChange == 0 && end != 0;
  }
}

package dev.sluice.replication;

import dev.sluice.plan.Output;
import dev.sluice.plan.TableName;
import dev.sluice.source.ChunkEnd;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.Visibility;
import dev.sluice.store.StoreKey;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** One attempt at reading a table for its filling definitions. */
final class Fill {
  /** A row that some definition selects, evaluated by the thread that read it. */
  record SelectedRow(StoreKey key, List<List<Output>> outputs, byte[] held) {}

  /**
   * Rows for one batch.
   *
   * @param cursor where their chunk began
   * @param end set if they finish it
   */
  record Piece(List<SelectedRow> rows, String cursor, @Nullable ChunkEnd end) {}

  final BoundTable table;
  final ReadFilter filter;

  /**
   * Whether all row state of the filling definitions comes from this attempt or from changes seen
   * since.
   */
  final boolean isFirstAttempt;

  /** Whether the stream has changed any row meanwhile. For the writer only. */
  boolean isTouched;

  /** What the scan of a keyless table sees, once it is open. For the writer only. */
  @Nullable Visibility scanned;

  private volatile boolean cancelled;

  Fill(BoundTable table, ReadFilter filter, boolean isFirstAttempt) {
    this.table = table;
    this.filter = filter;
    this.isFirstAttempt = isFirstAttempt;
  }

  TableName name() {
    return table.table.name();
  }

  /** Also called once the read is complete. */
  void cancel() {
    cancelled = true;
  }

  boolean isCancelled() {
    return cancelled;
  }

  void throwIfCancelled() {
    if (cancelled) {
      throw new CancellationException("The table no longer needs this read.");
    }
  }
}

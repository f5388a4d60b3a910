package dev.sluice.replication;

import dev.sluice.plan.Output;
import dev.sluice.source.ChunkEnd;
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
   * @param end set if they finish a chunk
   */
  record Piece(List<SelectedRow> rows, @Nullable ChunkEnd end) {}

  final BoundTable table;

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

  Fill(BoundTable table, boolean isFirstAttempt) {
    this.table = table;
    this.isFirstAttempt = isFirstAttempt;
  }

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

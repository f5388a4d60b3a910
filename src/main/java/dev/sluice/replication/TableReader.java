package dev.sluice.replication;

import dev.sluice.plan.Output;
import dev.sluice.source.ChunkEnd;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.Source;
import dev.sluice.source.SourceRow;
import dev.sluice.source.TableScan;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads and evaluates one table beside the change stream.
 *
 * <p>Each piece is applied only once the stream has passed the moment of its read. By then every
 * change to its rows has left row state, so a row that has none is known to be current.
 */
final class TableReader {
  /** What a selected row costs in memory apart from its outputs, roughly. */
  private static final int ROW_OVERHEAD = 100;

  private final Fill fill;
  private final Source source;
  private final Inbox inbox;
  private final Consumer<Fill.Piece> apply;
  private final int maxBytes;
  private List<Fill.SelectedRow> rows = new ArrayList<>();
  private long bytes;
  private Future<?> previous = CompletableFuture.completedFuture(true);

  /** The writer calls {@code apply}. */
  TableReader(Fill fill, Source source, Inbox inbox, Consumer<Fill.Piece> apply, int maxBytes) {
    this.fill = fill;
    this.source = source;
    this.inbox = inbox;
    this.apply = apply;
    this.maxBytes = maxBytes;
  }

  void readChunks(@Nullable String start) {
    String cursor = start;
    do {
      fill.throwIfCancelled();
      ChunkEnd end =
          source.readChunk(fill.table.shape, ReadFilter.EVERYTHING, cursor, this::accept);
      handOver(end);
      cursor = end.next();
    } while (cursor != null);
  }

  void readWhole(TableScan scan) {
    scan.read(this::accept);
    handOver(new ChunkEnd(null, 1));
  }

  private void accept(SourceRow row) {
    fill.throwIfCancelled();
    List<List<Output>> outputs = fill.table.evaluate(row);
    if (!BoundTable.selectsAny(outputs)) {
      return;
    }
    if (bytes >= maxBytes) {
      handOver(null);
    }
    byte[] held = HeldValues.encode(fill.table, row, row);
    rows.add(new Fill.SelectedRow(fill.table.keyOf(row), outputs, held));
    bytes += held.length;
    for (List<Output> ofDefinition : outputs) {
      for (Output output : ofDefinition) {
        bytes += output.data().length + ROW_OVERHEAD;
      }
    }
  }

  private void handOver(@Nullable ChunkEnd end) {
    var piece = new Fill.Piece(rows, end);
    rows = new ArrayList<>();
    bytes = 0;
    long position = source.mark();
    Threads.await(previous);
    previous = inbox.submit(position, () -> apply.accept(piece));
  }
}

package dev.sluice.replication;

import dev.sluice.plan.Output;
import dev.sluice.source.ChunkEnd;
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
 * Reads and evaluates one share of a table beside the change stream.
 *
 * <p>Each piece is applied only once the stream has passed the moment of its read. By then every
 * change to its rows has left row state, so a row that has none is known to be current.
 */
final class TableReader {
  /** What a selected row costs in memory apart from its outputs, roughly. */
  private static final int ROW_OVERHEAD = 100;

  private final Fill fill;
  private final BoundTable table;
  private final Source source;
  private final Inbox inbox;
  private final ReadMeter.Share meter;
  private final Consumer<Fill.Piece> apply;
  private final int maxBytes;
  private String cursor;
  private List<Fill.SelectedRow> rows = new ArrayList<>();
  private long bytes;
  private long rowsRead;
  private long bytesRead;
  private Future<?> previous = CompletableFuture.completedFuture(true);

  /** The writer calls {@code apply}. */
  TableReader(
      Fill fill,
      String cursor,
      Source source,
      Inbox inbox,
      ReadMeter.Share meter,
      Consumer<Fill.Piece> apply,
      int maxBytes) {
    this.fill = fill;
    this.table = fill.table.copy();
    this.cursor = cursor;
    this.source = source;
    this.inbox = inbox;
    this.meter = meter;
    this.apply = apply;
    this.maxBytes = maxBytes;
  }

  void readChunks() {
    while (true) {
      fill.throwIfCancelled();
      ChunkEnd end =
          source.readChunk(
              table.shape,
              fill.filter,
              cursor.equals(TrackedTable.START) ? null : cursor,
              this::accept);
      handOver(end);
      if (end.next() == null) {
        return;
      }
      cursor = end.next();
    }
  }

  void readWhole(TableScan scan) {
    scan.read(this::accept);
    handOver(new ChunkEnd(null, 1));
  }

  private void accept(SourceRow row) {
    fill.throwIfCancelled();
    rowsRead++;
    bytesRead += row.buffer().length;
    List<List<Output>> outputs = table.evaluate(row);
    if (!BoundTable.selectsAny(outputs)) {
      return;
    }
    if (bytes >= maxBytes) {
      handOver(null);
    }
    byte[] held = HeldValues.encode(table, row, row);
    rows.add(new Fill.SelectedRow(table.keyOf(row), outputs, held));
    bytes += held.length + (long) Long.BYTES * outputs.size();
    for (List<Output> ofDefinition : outputs) {
      for (Output output : ofDefinition) {
        bytes += output.data().length + ROW_OVERHEAD;
      }
    }
  }

  private void handOver(@Nullable ChunkEnd end) {
    var piece = new Fill.Piece(rows, cursor, end);
    rows = new ArrayList<>();
    bytes = 0;
    meter.count(rowsRead, end);
    ReplicationMetrics.ROWS.increment((double) rowsRead);
    ReplicationMetrics.BYTES.increment((double) bytesRead);
    rowsRead = 0;
    bytesRead = 0;
    long position = source.mark();
    Threads.await(previous);
    previous = inbox.submit(position, () -> apply.accept(piece));
  }
}

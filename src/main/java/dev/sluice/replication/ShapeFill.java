package dev.sluice.replication;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.source.ChunkEnd;
import dev.sluice.source.QueryState;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.Source;
import dev.sluice.source.SourceRow;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.Visibility;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One read of a table for a group of new shapes, which follow the stream meanwhile. As in a deploy,
 * the stream wins: a row that it has changed is left out of what was read.
 *
 * <p>The changed keys are kept in memory, since most reads take milliseconds. Past a batch's worth
 * they are stored as tombstones under the fill's own id.
 */
final class ShapeFill implements TableReader.Purpose<ShapeFill.SelectedRow> {
  record SelectedRow(StoreKey key, List<ShapePlacer.Match> matches, byte[] held)
      implements TableReader.Selected {
    @Override
    public long bytes() {
      long bytes = held.length;
      for (ShapePlacer.Match match : matches) {
        bytes += match.message().length + OVERHEAD;
      }
      return bytes;
    }
  }

  /** What all fills work with. */
  record Context(
      Source source,
      Journal journal,
      BatchBuilder batch,
      ShapeRegistry registry,
      ShapePlacer placer,
      Tuning tuning) {}

  final List<Shape> shapes;
  final ShapeTable table;
  final ReadFilter filter;

  private final Context context;
  private final ReadStarter starter;

  /** The reader's own, with these shapes only. */
  private final ShapeTable readerTable;

  private final Set<Shape> wanted = ConcurrentHashMap.newKeySet();
  private final Set<Shape> failed = ConcurrentHashMap.newKeySet();
  private final Set<StoreKey> touched = new HashSet<>();
  private boolean hasTombstones;

  /** What the scan of a keyless table sees. */
  private @Nullable Visibility scanned;

  private volatile @Nullable QueryState seen;

  /** For the writer, as soon as it has made the shapes. */
  ShapeFill(List<Shape> shapes, Context context, ReadStarter starter) {
    this.starter = starter;
    this.shapes = shapes;
    this.context = context;
    table = shapes.getFirst().table;
    readerTable = new ShapeTable(table.table.id, table.schema, context.source());
    for (Shape shape : shapes) {
      shape.fill = this;
      readerTable.add(shape);
    }
    wanted.addAll(shapes);
    table.fills.add(this);
    // The values held for a row serve all the table's shapes.
    readerTable.usedColumns.or(table.usedColumns);
    filter =
        ReadFilter.forShapes(
            shapes.stream()
                .map(shape -> shape.definition.where())
                .distinct()
                .collect(joining(" OR ")),
            readerTable.neededColumns());
  }

  /** For the writer. */
  void scanOpened(Visibility visibility) {
    scanned = visibility;
  }

  /**
   * Whether the scan of a keyless table has this transaction's changes, or will have once it is
   * open.
   */
  boolean includes(StreamEvent.Begin transaction) {
    return scanned == null || scanned.sees(transaction.transactionId());
  }

  /** The read's last mark follows, so the snapshot will have every transaction seen by now. */
  @Override
  public void count(long rows, @Nullable ChunkEnd end) {
    if (isLast(end)) {
      seen = context.source().state();
    }
  }

  private static boolean isLast(@Nullable ChunkEnd end) {
    return end != null && end.next() == null;
  }

  void touch(RowRecord record) {
    if (table.table.isKeyless()) {
      return;
    }
    if (touched.size() < context.tuning().batchChanges()) {
      touched.add(record.row);
    } else {
      hasTombstones = true;
      record.set(id(), RowEntry.TOMBSTONE);
    }
  }

  @Override
  public @Nullable SelectedRow select(SourceRow source) {
    ShapeRow row = readerTable.decode(source);
    List<ShapePlacer.Match> matches = new ArrayList<>(1);
    for (Shape shape : readerTable.matches(row, failed::add)) {
      matches.add(ShapePlacer.match(readerTable, shape, row));
    }
    return matches.isEmpty()
        ? null
        : new SelectedRow(
            readerTable.keyOf(source), matches, HeldValues.encode(readerTable, source, source));
  }

  @Override
  public void apply(TableReader.Piece<SelectedRow> piece) {
    failed.forEach(context.placer()::clauseFailed);
    var ledger = new Ledger(context.journal());
    if (hasTombstones || table.table.isKeyless()) {
      piece.rows().forEach(row -> ledger.request(row.key()));
      ledger.read();
    }
    for (SelectedRow row : piece.rows()) {
      RowRecord record = ledger.assumeNew(row.key());
      if (!isCancelled() && !touched.contains(row.key()) && record.get(id()) == null) {
        place(record, row);
      }
    }
    if (isLast(piece.end())) {
      // Clients confirm writes by this. One that deleted a row before it was read has no message.
      QueryState included = requireNonNull(seen).including(starter.streamedIds());
      for (Shape shape : shapes) {
        if (wanted.contains(shape)) {
          lose(shape);
          context.placer().finish(shape, included);
        }
      }
    }
  }

  private void place(RowRecord record, SelectedRow row) {
    for (ShapePlacer.Match match : row.matches()) {
      if (wanted.contains(match.shape())) {
        context.placer().place(record, match);
      }
    }
    if (table.table.isKeyless()) {
      context.batch().include(record);
    } else {
      LargeValueNote.includeRead(record, row.held(), context.batch());
    }
  }

  /** The shape needs this read no longer. With the last one, the read ends. */
  void lose(Shape shape) {
    if (wanted.remove(shape) && wanted.isEmpty()) {
      table.fills.remove(this);
      if (hasTombstones) {
        context.registry().discard(id(), table, Set.of(id()));
      }
    }
  }

  @Override
  public boolean isCancelled() {
    return wanted.isEmpty();
  }

  private int id() {
    return shapes.getFirst().fillId;
  }
}

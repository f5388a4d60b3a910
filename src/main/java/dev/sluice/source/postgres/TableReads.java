package dev.sluice.source.postgres;

import static java.util.stream.Collectors.joining;

import dev.sluice.plan.TableName;
import dev.sluice.source.ChunkEnd;
import dev.sluice.source.SourceRow;
import dev.sluice.source.TableRewrittenException;
import dev.sluice.source.TableScan;
import dev.sluice.source.TableShape;
import dev.sluice.source.Visibility;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads tables by ranges of pages, which bounds each statement's work and needs no index. */
final class TableReads {
  /** The pages still to read. Rows on pages added later have changed, and so are streamed. */
  private record Cursor(long file, long page, long end) {
    static Cursor parse(String text) {
      String[] parts = text.split(":", -1);
      return new Cursor(
          Long.parseLong(parts[0]), Long.parseLong(parts[1]), Long.parseLong(parts[2]));
    }

    @Override
    public String toString() {
      return file + ":" + page + ":" + end;
    }
  }

  private final Connections connections;

  TableReads(Connections connections) {
    this.connections = connections;
  }

  ChunkEnd readChunk(TableShape shape, @Nullable String cursor, Consumer<SourceRow> rows) {
    try (Session session = connections.openForRead()) {
      LockedTable table = LockedTable.lock(session, shape);
      Cursor from =
          cursor == null ? new Cursor(table.file(), 0, table.pages()) : Cursor.parse(cursor);
      if (from.file() != table.file()) {
        throw new TableRewrittenException(shape.name());
      }
      long to = Math.min(from.end(), from.page() + table.pagesPerChunk());
      copyPages(session, shape, from.page(), to, rows);
      return to == from.end()
          ? new ChunkEnd(null, 1)
          : new ChunkEnd(
              new Cursor(from.file(), to, from.end()).toString(), (double) to / from.end());
    }
  }

  TableScan openScan(TableShape shape) {
    Session session = connections.openForRead();
    try {
      LockedTable table = LockedTable.lock(session, shape);
      return new Scan(session, table, Commits.visibility(session));
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private record Scan(Session session, LockedTable table, Visibility visibility)
      implements TableScan {
    @Override
    public void read(Consumer<SourceRow> rows) {
      for (long page = 0; page < table.pages(); page += table.pagesPerChunk()) {
        copyPages(session, table.shape(), page, page + table.pagesPerChunk(), rows);
      }
    }

    @Override
    public void close() {
      session.close();
    }
  }

  private static void copyPages(
      Session session, TableShape shape, long from, long to, Consumer<SourceRow> rows) {
    int[] columns = IntStream.range(0, shape.columns().size()).toArray();
    int[] template = new int[2 * columns.length];
    session.copy(
        "SELECT %s FROM ONLY %s WHERE ctid >= '(%s,0)' AND ctid < '(%s,0)'"
            .formatted(
                shape.columnNames().stream().map(TableName::quote).collect(joining(", ")),
                shape.name(),
                from,
                to),
        line -> rows.accept(CopyLine.parse(line, columns, template)));
  }
}

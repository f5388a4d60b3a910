package dev.sluice.source.postgres;

import dev.sluice.source.SourceRow;
import dev.sluice.source.TableShape;
import java.util.List;
import java.util.function.Function;

/** Joins the text of some columns with zero bytes, which Postgres's text never holds. */
final class RowIdentity implements Function<SourceRow, byte[]> {
  /** A byte that UTF-8 never uses. */
  private static final byte NULL = (byte) 0xff;

  private final int[] columns;

  RowIdentity(TableShape table, List<String> keyColumns) {
    columns = keyColumns.stream().mapToInt(table.columnNames()::indexOf).toArray();
  }

  @Override
  public byte[] apply(SourceRow row) {
    int size = Math.max(0, columns.length - 1);
    for (int column : columns) {
      int length = row.presentLength(column);
      size += length == SourceRow.NULL ? 1 : length;
    }
    byte[] identity = new byte[size];
    int at = 0;
    for (int column : columns) {
      int length = row.length(column);
      if (length == SourceRow.NULL) {
        identity[at++] = NULL;
      } else {
        System.arraycopy(row.buffer(), row.offset(column), identity, at, length);
        at += length;
      }
      at++;
    }
    return identity;
  }
}

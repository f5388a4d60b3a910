package dev.sluice.source.postgres;

import dev.sluice.source.PackedUuid;
import dev.sluice.source.SourceRow;
import dev.sluice.source.TableShape;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;

/** Joins the text of some columns with zero bytes, which Postgres's text never holds. */
final class RowIdentity implements Function<SourceRow, byte[]> {
  /** A byte that UTF-8 never uses. */
  private static final byte NULL = (byte) 0xff;

  /** Another such byte. The fixed length after it keeps a UUID's zero bytes from being misread. */
  private static final byte PACKED = (byte) 0xfe;

  private static final long UUID_TYPE = 2950;

  private final int[] columns;
  private final boolean[] isPacked;

  RowIdentity(TableShape table, List<String> keyColumns) {
    columns = keyColumns.stream().mapToInt(table.columnNames()::indexOf).toArray();
    isPacked = new boolean[columns.length];
    for (int i = 0; i < columns.length; i++) {
      isPacked[i] = table.columns().get(columns[i]).typeId() == UUID_TYPE;
    }
  }

  @Override
  public byte[] apply(SourceRow row) {
    int size = Math.max(0, columns.length - 1);
    for (int i = 0; i < columns.length; i++) {
      int length = row.presentLength(columns[i]);
      size += length == SourceRow.NULL ? 1 : isPacked[i] ? 1 + PackedUuid.BYTES : length;
    }
    byte[] identity = new byte[size];
    var out = ByteBuffer.wrap(identity);
    for (int i = 0; i < columns.length; i++) {
      int column = columns[i];
      if (i > 0) {
        out.put((byte) 0);
      }
      if (row.length(column) == SourceRow.NULL) {
        out.put(NULL);
      } else if (isPacked[i]) {
        PackedUuid.put(out.put(PACKED), row.buffer(), row.offset(column));
      } else {
        out.put(row.buffer(), row.offset(column), row.length(column));
      }
    }
    return identity;
  }
}

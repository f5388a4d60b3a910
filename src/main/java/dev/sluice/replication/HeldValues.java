package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.source.SourceRow;
import dev.sluice.source.TableShape;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The stored form of the values that Postgres may leave out of a row's next update, by column name.
 * Which those are is a guess, and a wrong guess only costs a fetch.
 */
final class HeldValues {
  static final byte[] NONE = new byte[0];

  /** Postgres moves values out of a row only when the row exceeds about this size. */
  private static final int LARGE_ROW_BYTES = 2000;

  private static final int LARGE_VALUE_BYTES = 256;

  private HeldValues() {}

  /**
   * Picks the values of a row worth holding.
   *
   * @param streamed the row as it arrived, which shows what Postgres does leave out
   */
  static byte[] encode(FollowedTable table, SourceRow row, SourceRow streamed) {
    if (!table.mayOmitValues()
        || (row.buffer().length < LARGE_ROW_BYTES && !streamed.hasOmitted())) {
      return NONE;
    }
    Map<Integer, byte[]> names = new LinkedHashMap<>();
    int size = 0;
    for (int column : table.usedColumns.stream().toArray()) {
      int length = row.length(column);
      if (length >= LARGE_VALUE_BYTES
          || (length >= 0 && streamed.length(column) == SourceRow.OMITTED)) {
        byte[] name = table.shape.columns().get(column).name().getBytes(UTF_8);
        names.put(column, name);
        size += 2 * Integer.BYTES + name.length + length;
      }
    }
    var out = ByteBuffer.allocate(size);
    names.forEach((column, name) ->
        out.putInt(name.length)
            .put(name)
            .putInt(row.length(column))
            .put(row.buffer(), row.offset(column), row.length(column)));
    return out.array();
  }

  /** A row of this shape in which all but the held values are omitted. */
  static SourceRow decode(TableShape shape, byte[] held) {
    List<String> columns = shape.columnNames();
    int[] slices = new int[2 * columns.size()];
    Arrays.fill(slices, SourceRow.OMITTED);
    var in = ByteBuffer.wrap(held);
    while (in.hasRemaining()) {
      byte[] name = new byte[in.getInt()];
      int length = in.get(name).getInt();
      int column = columns.indexOf(new String(name, UTF_8));
      if (column >= 0) {
        slices[2 * column] = in.position();
        slices[2 * column + 1] = length;
      }
      in.position(in.position() + length);
    }
    return new SourceRow(held, slices);
  }
}

package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sluice.plan.TableName;
import dev.sluice.source.QueryState;
import dev.sluice.source.StreamEvent;
import dev.sluice.sql.JsonWriter;
import dev.sluice.sql.Row;
import dev.sluice.sql.Value;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes the messages of one table's shapes. For one thread.
 *
 * <p>A message ends inside its headers, without the two closing braces. Whoever sends it may add a
 * header that is not known yet, such as whether it is the last of its transaction.
 */
public final class ShapeMessages {
  private static final byte[] KEY = ascii("{\"key\":");
  private static final byte[] VALUE = ascii(",\"value\":");
  private static final byte[] OLD_VALUE = ascii(",\"old_value\":");
  private static final byte[] NO_KEY = ascii("/_");
  private static final String LSN = ",\"lsn\":";
  private static final String OPERATION = ",\"op_position\":";
  private static final String TRANSACTIONS = ",\"txids\":";
  private static final byte[] LSN_BYTES = ascii(LSN);
  private static final byte[] OPERATION_BYTES = ascii(OPERATION);
  private static final byte[] TRANSACTIONS_BYTES = ascii(TRANSACTIONS);
  private static final int KEPT_BUFFER_BYTES = 64 << 10;

  /** The columns of a message's key. */
  final BitSet keyColumns = new BitSet();

  private final int[] keyOrder;
  private final byte[] keyPrefix;
  private final byte[][] names;
  private final byte[] insert;
  private final byte[] update;
  private final byte[] delete;
  private JsonWriter out = new JsonWriter(256);

  public ShapeMessages(ShapeSchema schema) {
    List<String> columns = schema.table().columnNames();
    TableName table = schema.table().name();
    keyOrder = schema.keyColumns().stream().mapToInt(columns::indexOf).toArray();
    Arrays.stream(keyOrder).forEach(keyColumns::set);
    keyPrefix = (keyPart(table.schema()) + '.' + keyPart(table.name())).getBytes(UTF_8);
    names =
        columns.stream()
            .map(name -> begin().string(name).raw(':').toByteArray())
            .toArray(byte[][]::new);
    insert = headers("insert", table);
    update = headers("update", table);
    delete = headers("delete", table);
  }

  /** The message that follows a snapshot's rows. */
  static byte[] snapshotEnd(QueryState state) {
    return ascii("{\"headers\":{\"control\":\"snapshot-end\"," + members(state));
  }

  /** The JSON members by which a client tells which transactions a query saw. */
  public static String members(QueryState state) {
    return "\"xmin\":\"%d\",\"xmax\":\"%d\",\"xip_list\":[%s]"
        .formatted(
            state.oldest(),
            state.next(),
            state.running().stream().map(id -> "\"" + id + "\"").collect(joining(",")));
  }

  /** The headers that place a change in the stream. */
  static byte[] stamp(StreamEvent.Begin transaction, long operation) {
    return ascii(
        LSN
            + '"'
            + transaction.commitPosition()
            + '"'
            + OPERATION
            + operation
            + TRANSACTIONS
            + '['
            + transaction.transactionId()
            + "]");
  }

  /** The {@code op_position} of the streamed change whose message ends here. */
  public static long operationOf(byte[] buffer, int end) {
    int at = find(OPERATION_BYTES, buffer, end) + OPERATION_BYTES.length;
    long operation = 0;
    for (; buffer[at] != ','; at++) {
      operation = 10 * operation + buffer[at] - '0';
    }
    return operation;
  }

  /** Copies the message of a streamed change without its {@code lsn} and {@code op_position}. */
  public static void copyWithoutPosition(byte[] buffer, int start, int end, JsonWriter into) {
    int rest = find(TRANSACTIONS_BYTES, buffer, end);
    into.raw(buffer, start, find(LSN_BYTES, buffer, rest) - start).raw(buffer, rest, end - rest);
  }

  /**
   * Where a header of the stamp starts. Only numbers and a key follow, whose quotes are escaped.
   */
  private static int find(byte[] header, byte[] buffer, int end) {
    int at = end;
    while (buffer[at - 1] != ':'
        || !Arrays.equals(buffer, at - header.length, at, header, 0, header.length)) {
      at--;
    }
    return at - header.length;
  }

  /** Those headers and one more, whose value is the other row's key. */
  byte[] stamp(byte[] stamp, String header, ShapeRow other) {
    byte[] key = other.key();
    return begin().raw(stamp).raw(',').string(header).raw(':').raw(key).toByteArray();
  }

  public byte[] insert(ShapeRow row, BitSet columns, byte[] stamp) {
    return message(row, columns, null, insert, stamp);
  }

  byte[] update(ShapeRow row, BitSet columns, byte @Nullable [] oldValues, byte[] stamp) {
    return message(row, columns, oldValues, update, stamp);
  }

  byte[] delete(ShapeRow row, BitSet columns, byte[] stamp) {
    return message(row, columns, null, delete, stamp);
  }

  private byte[] message(
      ShapeRow row, BitSet columns, byte @Nullable [] oldValues, byte[] headers, byte[] stamp) {
    byte[] key = row.key();
    byte[] values = row.values(columns);
    begin().raw(KEY).raw(key).raw(VALUE).raw(values);
    if (oldValues != null) {
      out.raw(OLD_VALUE).raw(oldValues);
    }
    return out.raw(headers).raw(stamp).toByteArray();
  }

  byte[] key(Row row) {
    begin().raw(keyPrefix);
    for (int column : keyOrder) {
      if (row.get(column) instanceof Value.Text text) {
        out.raw('/').raw('"');
        for (int at = text.offset(); at < text.offset() + text.length(); at++) {
          out.raw(text.utf8(), at, 1);
          if (text.utf8()[at] == '/') {
            out.raw('/');
          }
        }
        out.raw('"');
      } else {
        out.raw(NO_KEY);
      }
    }
    byte[] key = out.toByteArray();
    return begin().string(key, 0, key.length).toByteArray();
  }

  byte[] values(Row row, BitSet columns) {
    begin().raw('{');
    for (int column = columns.nextSetBit(0); column >= 0; column = columns.nextSetBit(column + 1)) {
      if (out.size() > 1) {
        out.raw(',');
      }
      out.raw(names[column]).value(row.get(column));
    }
    return out.raw('}').toByteArray();
  }

  private byte[] headers(String operation, TableName table) {
    return begin()
        .raw(ascii(",\"headers\":{\"operation\":\"" + operation + "\",\"relation\":["))
        .string(table.schema())
        .raw(',')
        .string(table.name())
        .raw(']')
        .toByteArray();
  }

  private JsonWriter begin() {
    if (out.buffer().length > KEPT_BUFFER_BYTES) {
      out = new JsonWriter(256);
    }
    out.reset();
    return out;
  }

  private static String keyPart(String name) {
    return '"' + name.replace("/", "//").replace(".", "..") + '"';
  }

  private static byte[] ascii(String text) {
    return text.getBytes(UTF_8);
  }
}

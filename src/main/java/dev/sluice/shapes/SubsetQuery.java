package dev.sluice.shapes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.sluice.replication.ShapeDefinition;
import dev.sluice.replication.ShapeException;
import dev.sluice.replication.ShapeMessages;
import dev.sluice.replication.ShapeRow;
import dev.sluice.replication.ShapeSchema;
import dev.sluice.source.QueryState;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.RowOrder;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.source.SourceRow;
import dev.sluice.sql.JsonWriter;
import dev.sluice.sql.Row;
import dev.sluice.sql.postgres.Identifiers;
import dev.sluice.sql.postgres.Leakproof;
import dev.sluice.sql.postgres.TypedColumn;
import dev.sluice.sql.postgres.WhereClause;
import dev.sluice.sync.MemoryBudget;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/**
 * Runs a {@link Subset} on the source. The answer is gathered first, so a slow client holds no
 * connection.
 */
final class SubsetQuery implements AutoCloseable {
  private static final long MAX_BYTES = Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16);
  private static final int FREE_BYTES = 32 << 10;
  private static final int PIECE_BYTES = 16 << 10;

  private final MemoryBudget.Share memory;
  private final int mark = ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE);
  private final List<byte[]> pieces = new ArrayList<>();
  private final JsonWriter open = new JsonWriter(256);
  private long bytes;
  private String metadata = "";

  SubsetQuery(MemoryBudget.Share memory) {
    this.memory = memory;
  }

  /**
   * {@code queryable} are the columns that the subset may name. Without any, it may name those of
   * the shape: a filter on another would let a client work out its values.
   */
  void run(
      Source source,
      ShapeSchema schema,
      ShapeDefinition shape,
      List<String> queryable,
      Subset subset) {
    List<String> allowed = queryable.isEmpty() ? shape.columns() : queryable;
    List<TypedColumn> visible =
        schema.columns().stream()
            .filter(column -> allowed.isEmpty() || allowed.contains(column.name()))
            .toList();
    WhereClause filter =
        ShapeException.blaming(
            "subset.where",
            () -> WhereClause.compileSubset(subset.where(), subset.params(), schema.columns()));
    for (String column : filter.columns()) {
      if (!allowed.isEmpty() && !allowed.contains(column)) {
        throw Subset.fault(
            "where",
            "Column %s is not in queryable_columns, which by default are the shape's columns."
                .formatted(column));
      }
    }
    String written = subset.orderBy();
    String orderBy =
        written == null
            ? null
            : ShapeException.blaming(
                "subset.order_by",
                () ->
                    Identifiers.orderBy(
                        written, visible.stream().map(TypedColumn::name).collect(toSet())));
    BitSet columns = schema.columnsOf(shape);
    var messages = new ShapeMessages(schema);
    Function<SourceRow, Row> decoder = source.textDecoder(schema.table());
    byte[] header = (",\"snapshot_mark\":" + mark + "}}").getBytes(UTF_8);
    QueryState state;
    try {
      state =
          source.select(
              schema.table(),
              ReadFilter.forShapes(
                  Leakproof.within(shape.where(), filter.sql()),
                  shape.columns().isEmpty() ? null : Set.copyOf(shape.columns())),
              new RowOrder(orderBy, subset.limit(), requireNonNullElse(subset.offset(), 0L)),
              row ->
                  add(
                      messages.insert(
                          new ShapeRow(decoder.apply(row), messages), columns, header)));
    } catch (SourceException e) {
      throw e.isAboutTheStatement() ? Subset.fault("where", String.valueOf(e.getMessage())) : e;
    }
    metadata =
        "{\"metadata\":{%s,\"database_lsn\":\"%d\",\"snapshot_mark\":%d},\"data\":["
            .formatted(ShapeMessages.members(state), state.position(), mark);
  }

  private void add(byte[] message) {
    (bytes == 0 ? open : open.raw(',')).raw(message);
    bytes += message.length;
    if (bytes > MAX_BYTES) {
      throw Subset.fault(
          "limit",
          "The rows come to more than " + (MAX_BYTES >> 20) + " MiB. Ask for fewer at a time.");
    }
    if (open.size() >= PIECE_BYTES) {
      pieces.add(open.toByteArray());
      open.reset();
      // Waiting here would hold a connection to the source.
      if (bytes > FREE_BYTES && !memory.tryGrowTo(bytes)) {
        throw new ShapeException(null, "Too many large responses are being sent.");
      }
    }
  }

  void writeTo(OutputStream out) throws IOException {
    out.write(metadata.getBytes(UTF_8));
    for (byte[] piece : pieces) {
      out.write(piece);
    }
    out.write(open.raw(']').raw('}').toByteArray());
  }

  @Override
  public void close() {
    memory.close();
  }
}

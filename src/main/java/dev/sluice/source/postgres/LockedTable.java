package dev.sluice.source.postgres;

import dev.sluice.plan.TableName;
import dev.sluice.source.SourceException;
import dev.sluice.source.TableShape;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** A table that cannot be altered or rewritten until its session's transaction ends. */
record LockedTable(
    Session session, TableShape shape, boolean isPartitioned, Map<String, Column> columns) {
  private static final String KIND =
      "SELECT relkind = 'p' FROM pg_class WHERE oid = ?::text::regclass AND oid = ?::bigint::oid";

  private static final String COLUMNS =
      """
      SELECT attname, atttypid, format_type(atttypid, -1) AS type_name
      FROM pg_attribute WHERE attrelid = ?::bigint::oid AND attnum > 0 AND NOT attisdropped
      """;

  private static final String HEAPS =
      """
      SELECT c.oid, n.nspname, c.relname, pg_relation_filenode(c.oid) AS file,
             pg_relation_size(c.oid) / current_setting('block_size')::int AS pages,
             pg_relation_size(c.oid) + coalesce(pg_relation_size(nullif(reltoastrelid, 0)), 0) AS bytes
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.oid = ANY (ARRAY(SELECT relid::oid FROM pg_partition_tree(?::bigint::oid)) || ?::bigint::oid)
        AND c.relkind = 'r' AND c.relpersistence = 'p'
      """;

  record Column(String name, long typeId, String typeName) {}

  /** Begins the session's transaction. Throws unless the table still has the shape's columns. */
  static LockedTable lock(Session session, TableShape shape) {
    session.begin();
    // To a snapshot taken before the lock, a table that was rewritten meanwhile looks empty.
    session.execute("LOCK TABLE " + shape.name() + " IN ACCESS SHARE MODE");
    List<Boolean> isPartitioned =
        session.query(KIND, row -> row.getBoolean(1), shape.name().toString(), shape.sourceId());
    Map<String, Column> columns =
        session.query(COLUMNS, LockedTable::readColumn, shape.sourceId()).stream()
            .collect(Collectors.toMap(Column::name, column -> column));
    if (isPartitioned.isEmpty()
        || !shape.columns().stream().allMatch(wanted -> has(columns, wanted))) {
      throw new SourceException(
          "Table " + shape.name() + " has just been altered or replaced.", null);
    }
    return new LockedTable(session, shape, isPartitioned.getFirst(), columns);
  }

  private static boolean has(Map<String, Column> columns, TableShape.Column wanted) {
    Column column = columns.get(wanted.name());
    return column != null && column.typeId() == wanted.typeId();
  }

  Column column(String name) {
    return Objects.requireNonNull(columns.get(name));
  }

  /** Where the rows are stored: in the table itself, or in its partitions. */
  List<Heap> heaps() {
    return session.query(
        HEAPS + "ORDER BY c.oid", LockedTable::readHeap, shape.sourceId(), shape.sourceId());
  }

  Optional<Heap> heap(long id) {
    return session
        .query(
            HEAPS + "AND c.oid = ?::bigint::oid",
            LockedTable::readHeap,
            shape.sourceId(),
            shape.sourceId(),
            id)
        .stream()
        .findFirst();
  }

  /** A heap for a FROM clause, under the name by which a filter may know the table. */
  String from(Heap heap) {
    return "ONLY "
        + heap.name()
        + (isPartitioned ? " AS " + TableName.quote(shape.name().name()) : "");
  }

  private static Column readColumn(ResultSet row) throws SQLException {
    return new Column(
        row.getString("attname"), row.getLong("atttypid"), row.getString("type_name"));
  }

  private static Heap readHeap(ResultSet row) throws SQLException {
    return new Heap(
        row.getLong("oid"),
        TableCatalog.name(row),
        row.getLong("file"),
        row.getLong("pages"),
        row.getLong("bytes"));
  }
}

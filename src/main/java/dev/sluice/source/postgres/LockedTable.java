package dev.sluice.source.postgres;

import dev.sluice.source.SourceException;
import dev.sluice.source.TableShape;
import java.util.List;

/**
 * A table that cannot be altered or rewritten until its session's transaction ends.
 *
 * @param file changes when the table is rewritten, and its rows move
 * @param pagesPerChunk how many pages hold a chunk's worth of data, counting large values
 */
record LockedTable(
    TableShape shape, long file, long pages, long pagesPerChunk, List<Column> columns) {
  private static final long CHUNK_BYTES = 8 << 20;

  private static final String STORAGE =
      """
      SELECT pg_relation_filenode(oid) AS file,
             pg_relation_size(oid) / current_setting('block_size')::int AS pages,
             pg_relation_size(oid) + coalesce(pg_relation_size(nullif(reltoastrelid, 0)), 0) AS bytes
      FROM pg_class WHERE oid = ?::text::regclass AND oid = ?::bigint::oid
      """;

  private static final String COLUMNS =
      """
      SELECT attname, atttypid, format_type(atttypid, -1) AS type_name
      FROM pg_attribute WHERE attrelid = ?::bigint::oid AND attnum > 0 AND NOT attisdropped
      """;

  record Column(String name, long typeId, String typeName) {}

  /** Begins the session's transaction. Throws unless the table still has the shape's columns. */
  static LockedTable lock(Session session, TableShape shape) {
    session.begin();
    // To a snapshot taken before the lock, a table that was rewritten meanwhile looks empty.
    session.execute("LOCK TABLE ONLY " + shape.name() + " IN ACCESS SHARE MODE");
    List<Column> present =
        session.query(
            COLUMNS,
            row ->
                new Column(
                    row.getString("attname"), row.getLong("atttypid"), row.getString("type_name")),
            shape.sourceId());
    List<Column> columns =
        shape.columns().stream()
            .map(wanted ->
                present.stream()
                    .filter(column ->
                        column.name().equals(wanted.name()) && column.typeId() == wanted.typeId())
                    .findFirst()
                    .orElseThrow(() -> altered(shape)))
            .toList();
    return session
        .query(
            STORAGE,
            row -> {
              long pages = row.getLong("pages");
              long perChunk = Math.max(1, pages * CHUNK_BYTES / Math.max(1, row.getLong("bytes")));
              return new LockedTable(shape, row.getLong("file"), pages, perChunk, columns);
            },
            shape.name().toString(),
            shape.sourceId())
        .stream()
        .findFirst()
        .orElseThrow(() -> altered(shape));
  }

  Column column(String name) {
    return columns.get(shape.columnNames().indexOf(name));
  }

  private static SourceException altered(TableShape shape) {
    return new SourceException(
        "Table " + shape.name() + " has just been altered or replaced.", null);
  }
}

package dev.sluice.source.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import dev.sluice.source.TableShape;
import dev.sluice.source.TableTypes;
import dev.sluice.sql.postgres.TypedColumn;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the types and collations of tables' columns, as a where clause needs them. */
final class ColumnTypes {
  /** Each step of the recursion takes off one domain, or the one array. */
  private static final String COLUMNS =
      """
      WITH RECURSIVE resolved AS (
        SELECT attrelid, attnum, attname, attnotnull, attndims, attcollation,
               atttypid AS type_id, atttypmod AS modifier, false AS is_array, 0 AS depth
        FROM pg_attribute
        WHERE attrelid = ANY (?::bigint[]::oid[]) AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT attrelid, attnum, attname, attnotnull, attndims, attcollation,
               CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
               CASE modifier WHEN -1 THEN t.typtypmod ELSE modifier END, is_array OR t.typtype <> 'd', depth + 1
        FROM resolved JOIN pg_type t ON t.oid = type_id
        WHERE t.typtype = 'd' OR (t.typoutput = 'array_out'::regproc AND NOT is_array)
      ), database AS MATERIALIZED (
        SELECT datcollate, datctype, to_jsonb(d) ->> 'datlocprovider' AS provider
        FROM pg_database d WHERE datname = current_database()
      )
      SELECT DISTINCT ON (a.attrelid, a.attnum)
        a.attrelid, a.attname, a.attnotnull, a.attndims, t.typname, t.typtype, a.modifier, a.is_array,
        t.typnamespace = 'pg_catalog'::regnamespace AS is_built_in,
        CASE t.typtype WHEN 'e' THEN
          ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) END AS labels,
        coalesce(c.collprovider::text, d.provider, 'c') AS provider,
        coalesce(c.collcollate::text, d.datcollate::text) AS collate,
        coalesce(c.collctype::text, d.datctype::text) AS ctype,
        coalesce(c.collisdeterministic, true) AS is_deterministic,
        (SELECT array_position(i.indkey::int2[], a.attnum) FROM pg_index i
         WHERE i.indrelid = a.attrelid AND (i.indisprimary OR i.indisreplident)
         ORDER BY i.indisreplident DESC LIMIT 1) AS key_position
      FROM resolved a
      JOIN pg_type t ON t.oid = a.type_id
      CROSS JOIN database d
      LEFT JOIN pg_collation c ON c.oid = a.attcollation AND c.collprovider <> 'd'
      ORDER BY a.attrelid, a.attnum, a.depth DESC
      """;

  private record Entry(
      long table,
      TypedColumn column,
      @Nullable Integer keyPosition,
      int dimensions,
      List<String> labels) {}

  private ColumnTypes() {}

  static Map<Long, TableTypes> of(Session session, List<TableShape> tables) {
    long[] ids = tables.stream().mapToLong(TableShape::sourceId).toArray();
    return session.query(COLUMNS, ColumnTypes::entry, ids).stream()
        .collect(
            groupingBy(Entry::table, Collectors.collectingAndThen(toList(), ColumnTypes::table)));
  }

  private static TableTypes table(List<Entry> entries) {
    return new TableTypes(
        entries.stream().map(Entry::column).toList(),
        entries.stream()
            .filter(entry -> entry.keyPosition() != null)
            .sorted(Comparator.comparingInt(entry -> requireNonNull(entry.keyPosition())))
            .map(entry -> entry.column().name())
            .toList(),
        entries.stream()
            .filter(entry -> entry.dimensions() > 1)
            .collect(toMap(entry -> entry.column().name(), Entry::dimensions)),
        entries.stream()
            .filter(entry ->
                entry.column().kind() == TypedColumn.Kind.ENUM && !entry.column().isArray())
            .collect(toMap(entry -> entry.column().name(), Entry::labels)));
  }

  private static Entry entry(ResultSet row) throws SQLException {
    return new Entry(
        row.getLong("attrelid"),
        new TypedColumn(
            row.getString("attname"),
            row.getString("typname"),
            switch (row.getString("typtype")) {
              case "e" -> TypedColumn.Kind.ENUM;
              case "c" -> TypedColumn.Kind.COMPOSITE;
              default ->
                  row.getBoolean("is_built_in")
                      ? TypedColumn.Kind.BUILT_IN
                      : TypedColumn.Kind.OTHER;
            },
            row.getBoolean("is_array"),
            row.getInt("modifier"),
            TypedColumn.Collation.of(
                row.getString("provider").charAt(0),
                row.getString("collate"),
                row.getString("ctype"),
                row.getBoolean("is_deterministic")),
            row.getBoolean("attnotnull")),
        row.getObject("key_position", Integer.class),
        row.getInt("attndims"),
        Session.strings(row, "labels"));
  }
}

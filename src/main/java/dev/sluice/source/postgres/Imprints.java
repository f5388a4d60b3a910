package dev.sluice.source.postgres;

import dev.sluice.source.Imprint;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads tables' {@link Imprint}s. A catalog row's xmin changes whenever the row is written. */
final class Imprints {
  private static final String IMPRINTS =
      """
      WITH RECURSIVE columns AS (
        SELECT attrelid, attnum, atttypid, xmin AS written_by FROM pg_attribute
        WHERE attrelid = ANY (?::bigint[]::oid[]) AND attnum > 0 AND NOT attisdropped
      ), used (attrelid, type) AS (
        SELECT attrelid, atttypid FROM columns WHERE atttypid >= %1$d
        UNION
        SELECT attrelid, part FROM used JOIN pg_type t ON t.oid = type, LATERAL (
          VALUES (t.typbasetype), (t.typelem)
          UNION ALL SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid)
          UNION ALL SELECT atttypid FROM pg_attribute field WHERE field.attrelid = t.typrelid
        ) parts (part)
        WHERE part >= %1$d
      )
      SELECT c.oid, relfilenode::text, coalesce(columns, '') AS columns, coalesce(labels, '{}') AS labels
      FROM pg_class c
      LEFT JOIN (SELECT attrelid AS oid, string_agg(written_by::text, ',' ORDER BY attnum) AS columns
                 FROM columns GROUP BY attrelid) written USING (oid)
      LEFT JOIN (SELECT attrelid AS oid, array_agg(concat(e.oid, '.', e.xmin) ORDER BY e.oid) AS labels
                 FROM used JOIN pg_enum e ON enumtypid = type GROUP BY attrelid) named USING (oid)
      WHERE c.oid = ANY (?::bigint[]::oid[])
      """
          .formatted(TypeCatalog.FIRST_USER_ID);

  private Imprints() {}

  /** By table id. */
  static Map<Long, Imprint> load(Session session, long[] tableIds) {
    return session.query(IMPRINTS, Imprints::read, tableIds, tableIds).stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static Map.Entry<Long, Imprint> read(ResultSet row) throws SQLException {
    return Map.entry(
        row.getLong("oid"),
        new Imprint(
            row.getString("relfilenode"),
            row.getString("columns"),
            List.of((String[]) row.getArray("labels").getArray())));
  }
}

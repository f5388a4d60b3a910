package dev.sluice.source.postgres;

import static java.util.stream.Collectors.toMap;

import java.util.Map;
import java.util.stream.LongStream;

/**
 * Gives types a text that changes when an enum or a composite in them is altered, even if that is
 * undone: a catalog row's xmin changes whenever the row is written. A new label counts too, since
 * it looks just like one that was added, streamed and then renamed.
 */
final class TypeRevisions {
  /** Opens a query: "used" has each of the given types as root, with itself and its parts. */
  static final String USED =
      """
      WITH RECURSIVE used (root, type) AS (
        SELECT root, root FROM unnest(?::bigint[]::oid[]) root
        UNION
        SELECT root, part FROM used JOIN pg_type t ON t.oid = type, LATERAL (
          VALUES (t.typbasetype), (t.typelem)
          UNION ALL SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid)
          UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid
        ) parts (part)
        WHERE part >= %d
      )
      """
          .formatted(TypeCatalog.FIRST_USER_ID);

  private static final String REVISIONS =
      USED
          + """
          , members (root, member) AS (
            SELECT root, concat(e.oid, '.', e.xmin) FROM used JOIN pg_enum e ON enumtypid = type
            UNION ALL
            SELECT root, concat(type, '.', field.xmin) FROM used JOIN pg_type t ON t.oid = type
            JOIN pg_attribute field ON attrelid = t.typrelid
          )
          SELECT root, string_agg(member, ' ' ORDER BY member) FROM members GROUP BY root
          """;

  private TypeRevisions() {}

  /** By type id. A type that cannot be altered has none. */
  static Map<Long, String> load(Session session, LongStream typeIds) {
    long[] alterable = typeIds.filter(id -> id >= TypeCatalog.FIRST_USER_ID).distinct().toArray();
    return session
        .query(REVISIONS, row -> Map.entry(row.getLong(1), row.getString(2)), alterable)
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}

package dev.sluice.source.postgres;

import static java.util.stream.Collectors.joining;

import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Writes the query that digests the catalog rows on which some tables' contents depend. Any
 * statement that writes such a row gives it a new xmin. The ids are looked up beforehand, so that
 * the query only probes indexes, takes no lock on a table, and costs the same however many other
 * tables there are.
 */
final class CatalogEntries {
  /** A table is published through its ancestors, and holds the rows of its partitions. */
  private static final String RELATIVES =
      """
      WITH RECURSIVE tree (id) AS (
        SELECT unnest(?::bigint[]::oid[])
        UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = id
      )
      SELECT oid, relnamespace FROM pg_class
      WHERE oid = ANY (ARRAY(SELECT id FROM tree UNION SELECT pg_partition_ancestors(id) FROM tree))
      ORDER BY oid
      """;

  private static final String COLUMN_TYPES =
      """
      SELECT DISTINCT atttypid FROM pg_attribute
      WHERE attrelid = ANY (?::bigint[]::oid[]) AND attnum > 0
      """;

  private static final String ALTERABLE_TYPES =
      TypeRevisions.USED
          + """
          SELECT DISTINCT t.oid, typrelid FROM used JOIN pg_type t ON t.oid = type
          WHERE typtype IN ('e', 'c') ORDER BY t.oid
          """;

  private static final String DIGEST = "coalesce(sum(hashtextextended(xmin::text, 0)), 0)";

  /** Up to this many, the digest costs no more than the tripwire's further round trip. */
  private static final int FEW_RELATIONS = 16;

  /** The tables, and the composite types in them. */
  private final List<Long> relations = new ArrayList<>();

  private final List<String> all = new ArrayList<>();
  private final List<String> unwatched = new ArrayList<>();

  private CatalogEntries() {}

  static CatalogEntries of(Session session, Collection<TablePattern> patterns) {
    Map<Long, TableName> named = TableCatalog.matching(session, patterns);
    List<Long> tables = new ArrayList<>();
    List<Long> schemas = new ArrayList<>();
    session.query(
        RELATIVES,
        row -> tables.add(row.getLong(1)) && schemas.add(row.getLong(2)),
        ids(named.keySet()));
    List<Long> enums = new ArrayList<>();
    var entries = new CatalogEntries();
    entries.relations.addAll(tables);
    session.query(
        ALTERABLE_TYPES,
        row ->
            row.getLong(2) == 0 ? enums.add(row.getLong(1)) : entries.relations.add(row.getLong(2)),
        ids(session.query(COLUMN_TYPES, row -> row.getLong(1), ids(tables))));
    List<String> missing =
        patterns.stream()
            .filter(pattern -> !pattern.hasWildcard())
            .filter(pattern -> named.values().stream().noneMatch(pattern::matches))
            .map(TablePattern::name)
            .toList();

    entries.addUnwatched("pg_class WHERE relname", missing);
    entries.addUnwatched("pg_enum WHERE enumtypid", enums);
    entries.addUnwatched("pg_publication WHERE pubname", List.of(PostgresSource.PUBLICATION));
    entries.add("pg_class WHERE oid", tables);
    entries.add("pg_attribute WHERE attnum > 0 AND attrelid", entries.relations);
    entries.add("pg_inherits WHERE inhparent", tables);
    entries.add("pg_namespace WHERE oid", schemas);
    entries.add("pg_publication_rel WHERE prrelid", tables);
    if (session.majorVersion() > 14) {
      entries.add("pg_publication_namespace WHERE pnnspid", schemas);
    }
    return entries;
  }

  /** Its one row has the digest, and then the snapshot in which that was taken. */
  String query() {
    return "SELECT %s::text, pg_current_snapshot()::text FROM (%s) entries"
        .formatted(DIGEST, String.join(" UNION ALL ", all));
  }

  /**
   * A query whose cost does not grow with the tables, and whose answer changes whenever the digest
   * may have. Postgres parses a prepared statement again after DDL on any relation that a regclass
   * constant in it names, even one that the planner drops, and 'now' is fixed by parsing.
   */
  String tripwire() {
    if (relations.size() <= FEW_RELATIONS) {
      return "";
    }
    return """
    SELECT concat_ws(' ', pg_backend_pid(), 'now'::timestamptz, %s) FROM (%s) entries
    WHERE true OR ARRAY[%s]::regclass[] IS NULL
    """
        .formatted(DIGEST, String.join(" UNION ALL ", unwatched), literals(relations));
  }

  private void add(String rowsByColumn, List<?> values) {
    if (!values.isEmpty()) {
      all.add("SELECT xmin FROM " + rowsByColumn + " IN (" + literals(values) + ")");
    }
  }

  /** For rows whose change need not make Postgres parse anything again. */
  private void addUnwatched(String rowsByColumn, List<?> values) {
    add(rowsByColumn, values);
    if (!values.isEmpty()) {
      unwatched.add(all.getLast());
    }
  }

  private static String literals(List<?> values) {
    return values.stream()
        .map(value -> Session.literal(value.toString()))
        .distinct()
        .collect(joining(","));
  }

  private static long[] ids(Collection<Long> ids) {
    return ids.stream().mapToLong(Long::longValue).toArray();
  }
}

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

  private final List<String> selects = new ArrayList<>();

  private CatalogEntries() {}

  /** The query's one row has the digest, and then the snapshot in which it was taken. */
  static String digestQuery(Session session, Collection<TablePattern> patterns) {
    Map<Long, TableName> named = TableCatalog.matching(session, patterns);
    List<Long> tables = new ArrayList<>();
    List<Long> schemas = new ArrayList<>();
    session.query(
        RELATIVES,
        row -> tables.add(row.getLong(1)) && schemas.add(row.getLong(2)),
        ids(named.keySet()));
    List<Long> enums = new ArrayList<>();
    List<Long> withColumns = new ArrayList<>(tables);
    session.query(
        ALTERABLE_TYPES,
        row -> row.getLong(2) == 0 ? enums.add(row.getLong(1)) : withColumns.add(row.getLong(2)),
        ids(session.query(COLUMN_TYPES, row -> row.getLong(1), ids(tables))));
    List<String> missing =
        patterns.stream()
            .filter(pattern -> !pattern.hasWildcard())
            .filter(pattern -> named.values().stream().noneMatch(pattern::matches))
            .map(TablePattern::name)
            .toList();

    var entries = new CatalogEntries();
    entries.add("pg_class WHERE oid", tables);
    entries.add("pg_class WHERE relname", missing);
    entries.add("pg_attribute WHERE attnum > 0 AND attrelid", withColumns);
    entries.add("pg_enum WHERE enumtypid", enums);
    entries.add("pg_inherits WHERE inhparent", tables);
    entries.add("pg_namespace WHERE oid", schemas);
    entries.add("pg_publication WHERE pubname", List.of(PostgresSource.PUBLICATION));
    entries.add("pg_publication_rel WHERE prrelid", tables);
    if (session.majorVersion() > 14) {
      entries.add("pg_publication_namespace WHERE pnnspid", schemas);
    }
    return """
    SELECT coalesce(sum(hashtextextended(xmin::text, 0)), 0)::text, pg_current_snapshot()::text
    FROM (%s) entries
    """
        .formatted(String.join(" UNION ALL ", entries.selects));
  }

  private void add(String rowsByColumn, List<?> values) {
    if (!values.isEmpty()) {
      selects.add(
          values.stream()
              .map(value -> Session.literal(value.toString()))
              .distinct()
              .collect(joining(",", "SELECT xmin FROM " + rowsByColumn + " IN (", ")")));
    }
  }

  private static long[] ids(Collection<Long> ids) {
    return ids.stream().mapToLong(Long::longValue).toArray();
  }
}

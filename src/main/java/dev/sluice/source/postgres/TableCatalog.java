package dev.sluice.source.postgres;

import static dev.sluice.source.postgres.PostgresSource.PUBLICATION;

import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
import dev.sluice.source.SourceTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Reads what the catalog says of tables, in a fixed number of queries however many there are. */
final class TableCatalog {

  /**
   * A condition on pg_namespace n. A store may share the database, and to sync its tables would
   * give away every user's rows and make each stored change cause another. One of its tables tells
   * it from a schema of the user's that only has its name.
   */
  static final String USER_SCHEMA =
      """
      n.nspname NOT IN ('pg_catalog', 'information_schema')
      AND (n.nspname <> 'sluice'
        OR NOT EXISTS (SELECT FROM pg_class WHERE relname = 'row_states' AND relnamespace = n.oid))
      """;

  /** A generic plan takes an array of ids to have this many. */
  private static final int FEW_TABLES = 10;

  private static final String NAMES =
      """
      SELECT c.oid, n.nspname, c.relname
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'
        AND c.relname LIKE ANY (?::text[]) AND
      """
          + USER_SCHEMA;

  /** For a select list over pg_class c. Asking for a locked table's size would wait. */
  static final String BYTES =
      """
      CASE WHEN c.oid IN (
          SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND locktype = 'relation'
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
        THEN c.relpages::bigint * current_setting('block_size')::int
        ELSE pg_relation_size(c.oid) + coalesce(pg_relation_size(nullif(c.reltoastrelid, 0)), 0)
      END AS bytes
      """;

  /**
   * For a select list over pg_class c. ALTER COLUMN … USING and SET UNLOGGED rewrite a table, and
   * so does the harmless VACUUM FULL. Any of three witnesses rules out the first two:
   *
   * <ul>
   *   <li>its file, which every rewrite replaces;
   *   <li>its TOAST table, if it has one, which only a rewrite by ALTER TABLE replaces;
   *   <li>its columns' xmins, while a publication names it, as that forbids SET UNLOGGED.
   * </ul>
   */
  private static final String WITNESSES =
      """
      array_remove(ARRAY[
        'file ' || c.relfilenode,
        'toast ' || nullif(c.reltoastrelid, 0),
        (SELECT oid || (SELECT string_agg(' ' || xmin, '' ORDER BY attnum) FROM pg_attribute
                        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)
         FROM pg_publication_rel WHERE prrelid = c.oid ORDER BY oid LIMIT 1)
      ], NULL) AS witnesses
      """;

  /**
   * Works out what is published from the publication's entries, because from version 16 on
   * pg_publication_tables waits for any table that is locked. "line" is a table and its ancestors.
   * "membership" changes whenever a table may have been out of the publication for a while, as by a
   * move to another schema and back.
   */
  private static final String TABLES =
      """
      SELECT c.oid, n.nspname, c.relname, c.relkind, c.relreplident,
             c.relpersistence = 'u' AS is_unlogged,
        %s, %s, %s,
             CASE WHEN p.pubviaroot AND line.top <> c.oid THEN (
          SELECT format('%%I.%%I', nspname, relname)
          FROM pg_class above JOIN pg_namespace home ON home.oid = relnamespace WHERE above.oid = line.top
        ) END AS published_as,
        c.relpersistence = 'p' AND CASE WHEN p.pubviaroot
          THEN c.relkind IN ('r', 'p') AND line.top = c.oid
          ELSE c.relkind = 'r' AND line.top IS NOT NULL
        END AS is_published,
        line.has_row_filter, line.listed_columns,
        to_jsonb(p) ->> 'pubgencols' = 's' AS publishes_generated,
        concat(p.oid, '.', p.xmin, '.', CASE WHEN NOT p.puballtables THEN line.entries END) AS membership,
             (SELECT ARRAY(SELECT attname::text FROM pg_attribute
                           WHERE attrelid = c.oid AND attnum = ANY (i.indkey[0:i.indnkeyatts - 1])
                           ORDER BY attnum)
              FROM pg_index i
              WHERE i.indrelid = c.oid AND i.indisunique AND i.indimmediate AND i.indisvalid
                AND (i.indisprimary OR (i.indisreplident AND c.relreplident = 'i'))
              ORDER BY i.indisreplident DESC LIMIT 1) AS unique_columns,
             EXISTS (SELECT FROM pg_index i
                     WHERE i.indrelid = c.oid AND i.indisreplident AND i.indisvalid) AS has_identity_index
      FROM pg_class c
      JOIN pg_namespace n ON n.oid = c.relnamespace
      LEFT JOIN pg_publication p ON p.pubname = ?
      CROSS JOIN LATERAL (
        SELECT
          (array_agg(relid ORDER BY height DESC)
            FILTER (WHERE p.puballtables OR r.oid IS NOT NULL OR s.oid IS NOT NULL))[1] AS top,
          bool_or(r.prqual IS NOT NULL AND relid = c.oid AND s.oid IS NULL) AS has_row_filter,
          min(r.prattrs::text) FILTER (WHERE relid = c.oid) AS listed_columns,
          string_agg(concat(r.oid, '-', s.oid, '-', i.xmin, '-', (
            SELECT moved.xmin FROM pg_depend moved
            WHERE s.oid IS NOT NULL AND classid = 'pg_class'::regclass AND objid = relid
              AND refclassid = 'pg_namespace'::regclass LIMIT 1)), '.' ORDER BY relid) AS entries
        FROM (SELECT c.oid, 1 UNION SELECT * FROM pg_partition_ancestors(c.oid) WITH ORDINALITY) up (relid, height)
        JOIN pg_class member ON member.oid = relid
        LEFT JOIN {table_entries} r ON r.prpubid = p.oid AND r.prrelid = relid
        LEFT JOIN {schema_entries} s ON s.pnpubid = p.oid AND s.pnnspid = member.relnamespace
        LEFT JOIN pg_inherits i ON i.inhrelid = relid AND member.relispartition
      ) line
      WHERE c.oid = ANY (?::bigint[]::oid[])
      """
          .formatted(BYTES, WITNESSES, Access.COLUMNS);

  private static final String TABLES_SINCE_15 =
      TABLES
          .replace("{table_entries}", "pg_publication_rel")
          .replace("{schema_entries}", "pg_publication_namespace");

  /** Version 14 has no row filters, column lists or published schemas. */
  private static final String TABLES_IN_14 =
      TABLES
          .replace(
              "{table_entries}",
              "(SELECT oid, prpubid, prrelid, NULL AS prqual, NULL AS prattrs FROM pg_publication_rel)")
          .replace(
              "{schema_entries}", "(SELECT 0::oid AS oid, 0::oid AS pnpubid, 0::oid AS pnnspid)");

  private static final String COLUMNS =
      """
      SELECT attrelid, attname, attnum, atttypid, attgenerated <> '' AS is_generated,
        attgenerated <> 'v' AS is_stored,
             CASE WHEN atttypid <> 'varchar'::regtype THEN atttypmod END AS modifier
      FROM pg_attribute
      WHERE attrelid = ANY (?::bigint[]::oid[]) AND attnum > 0 AND NOT attisdropped
      ORDER BY attrelid, attnum
      """;

  private TableCatalog() {}

  static List<SourceTable> describe(Session session, Collection<TablePattern> patterns) {
    int version = session.majorVersion();
    Prerequisites.checkVersion(version);
    session.begin();
    long[] matching =
        matching(session, patterns).keySet().stream().mapToLong(Long::longValue).toArray();
    Map<Long, List<Partition>> partitions = Partition.load(session, matching);
    long[] ids =
        LongStream.concat(
                Arrays.stream(matching),
                partitions.values().stream().flatMap(List::stream).mapToLong(Partition::id))
            .distinct()
            .toArray();
    if (ids.length <= FEW_TABLES) {
      // Postgres would plan each query anew, which takes longer than running it.
      session.execute("SET LOCAL plan_cache_mode = force_generic_plan");
    }
    Map<Long, List<CatalogTable.Column>> columns =
        session.query(COLUMNS, TableCatalog::column, ids).stream()
            .collect(Collectors.groupingBy(CatalogTable.Column::tableId));
    Map<Long, String> typeRevisions =
        TypeRevisions.load(
            session,
            columns.values().stream().flatMap(List::stream).mapToLong(CatalogTable.Column::typeId));

    Map<Long, CatalogTable> tables =
        session
            .query(
                version == 14 ? TABLES_IN_14 : TABLES_SINCE_15,
                row ->
                    table(
                        row,
                        columns.getOrDefault(row.getLong("oid"), List.of()),
                        partitions.getOrDefault(row.getLong("oid"), List.of())),
                PUBLICATION,
                ids)
            .stream()
            .collect(Collectors.toMap(CatalogTable::id, table -> table));
    return Arrays.stream(matching)
        .mapToObj(id -> Objects.requireNonNull(tables.get(id)))
        .filter(table -> table.canBeStreamed() || isNamedOutright(table.name(), patterns))
        .sorted(
            Comparator.comparing((CatalogTable table) -> table.name().schema())
                .thenComparing(table -> table.name().name()))
        .map(table -> table.describe(typeRevisions, tables))
        .toList();
  }

  private static boolean isNamedOutright(TableName name, Collection<TablePattern> patterns) {
    return patterns.stream()
        .anyMatch(pattern -> pattern.matches(name) && !pattern.hasWildcardName());
  }

  /** By id. */
  static Map<Long, TableName> matching(Session session, Collection<TablePattern> patterns) {
    record Candidate(long id, TableName name) {}
    // LIKE reads "_" as any character, so it only narrows the search.
    String[] roughNames =
        patterns.stream()
            .map(pattern -> pattern.name().replace('\\', '_'))
            .distinct()
            .toArray(String[]::new);
    return session
        .query(NAMES, row -> new Candidate(row.getLong("oid"), name(row)), (Object) roughNames)
        .stream()
        .filter(table -> patterns.stream().anyMatch(pattern -> pattern.matches(table.name())))
        .collect(Collectors.toMap(Candidate::id, Candidate::name));
  }

  static TableName name(ResultSet row) throws SQLException {
    return new TableName(row.getString("nspname"), row.getString("relname"));
  }

  private static CatalogTable.Column column(ResultSet row) throws SQLException {
    return new CatalogTable.Column(
        row.getLong("attrelid"),
        row.getString("attname"),
        row.getInt("attnum"),
        row.getLong("atttypid"),
        row.getInt("modifier"),
        row.getBoolean("is_generated"),
        row.getBoolean("is_stored"));
  }

  private static CatalogTable table(
      ResultSet row, List<CatalogTable.Column> columns, List<Partition> partitions)
      throws SQLException {
    String listed = row.getString("listed_columns");
    List<CatalogTable.Column> streamed = new ArrayList<>(columns);
    if (listed != null) {
      List<String> numbers = List.of(listed.split(" "));
      streamed.removeIf(column -> !numbers.contains(Integer.toString(column.number())));
    } else {
      boolean withStored = row.getBoolean("publishes_generated");
      streamed.removeIf(column -> column.isGenerated() && !(withStored && column.isStored()));
    }
    List<String> unique = Session.strings(row, "unique_columns");
    return new CatalogTable(
        row.getLong("oid"),
        name(row),
        row.getString("relkind").charAt(0),
        row.getBoolean("is_unlogged"),
        row.getLong("bytes"),
        columns,
        partitions,
        Session.strings(row, "witnesses"),
        unique,
        switch (row.getString("relreplident")) {
          case "f" -> CatalogTable.Identity.WHOLE_ROW;
          case "d" ->
              unique.isEmpty() ? CatalogTable.Identity.NONE : CatalogTable.Identity.PRIMARY_KEY;
          case "i" ->
              row.getBoolean("has_identity_index")
                  ? CatalogTable.Identity.INDEX
                  : CatalogTable.Identity.NONE;
          default -> CatalogTable.Identity.NONE;
        },
        new CatalogTable.Publication(
            row.getBoolean("is_published"),
            row.getString("published_as"),
            row.getBoolean("has_row_filter"),
            streamed,
            row.getString("membership")),
        Access.read(row));
  }
}

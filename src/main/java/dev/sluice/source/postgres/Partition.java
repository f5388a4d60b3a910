package dev.sluice.source.postgres;

import dev.sluice.plan.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A partition that holds rows, at any depth. One that is being detached concurrently is left out,
 * as it is from queries.
 *
 * @param revision changes when it is attached, truncated or rewritten, of which the stream is
 *     silent
 * @param isLogged whether its changes reach the stream at all
 */
record Partition(
    long rootId,
    long id,
    TableName name,
    String revision,
    boolean isLogged,
    char replicaIdentity,
    long bytes,
    Access access) {
  private static final String PARTITIONS =
      """
      WITH RECURSIVE tree (root, id, attached) AS (
        SELECT oid, oid, '' FROM pg_class WHERE oid = ANY (?::bigint[]::oid[]) AND relkind = 'p'
        UNION ALL
        SELECT root, inhrelid, attached || '-' || i.xmin FROM tree JOIN pg_inherits i ON inhparent = id
        WHERE NOT inhdetachpending
      )
      SELECT root, id, nspname, relname, concat(id, '-', relfilenode, attached) AS revision,
             relkind = 'r' AND relpersistence = 'p' AS is_logged, relreplident, %s, %s
      FROM tree JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind <> 'p' ORDER BY id
      """
          .formatted(TableCatalog.BYTES, Access.COLUMNS);

  /** By the id of the root. pg_partition_tree() would wait for any locked partition. */
  static Map<Long, List<Partition>> load(Session session, long[] tableIds) {
    return session.query(PARTITIONS, Partition::read, tableIds).stream()
        .collect(Collectors.groupingBy(Partition::rootId));
  }

  private static Partition read(ResultSet row) throws SQLException {
    return new Partition(
        row.getLong("root"),
        row.getLong("id"),
        TableCatalog.name(row),
        row.getString("revision"),
        row.getBoolean("is_logged"),
        row.getString("relreplident").charAt(0),
        row.getLong("bytes"),
        Access.read(row));
  }
}

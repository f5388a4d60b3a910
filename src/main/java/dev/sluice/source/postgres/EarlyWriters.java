package dev.sluice.source.postgres;

import dev.sluice.source.TableShape;

/**
 * Finds transactions that were writing to a table before it was published. Postgres does not wait
 * for them when it adds the table, and never streams what they wrote.
 */
final class EarlyWriters {
  /** An entry in a publication, for a table or a schema, leaves a dependency with its own xmin. */
  private static final String EXIST =
      """
      WITH family AS (
        SELECT oid, relnamespace FROM pg_class
        WHERE oid = ANY (ARRAY(SELECT relid::oid FROM pg_partition_tree(?::bigint::oid)
                               UNION SELECT relid::oid FROM pg_partition_ancestors(?::bigint::oid)
                               UNION SELECT ?::bigint::oid))
      ), locks AS MATERIALIZED (SELECT * FROM pg_locks)
      SELECT EXISTS (
        SELECT FROM locks writing JOIN locks own USING (virtualtransaction)
        WHERE writing.mode = 'RowExclusiveLock' AND writing.relation IN (SELECT oid FROM family)
          AND writing.database = (SELECT oid FROM pg_database WHERE datname = current_database())
          AND own.mode = 'ExclusiveLock'
          AND age(own.transactionid) > (
            SELECT min(age(entry.xmin)) FROM family
            JOIN pg_depend entry ON (refclassid, refobjid)
              IN (('pg_class'::regclass, family.oid), ('pg_namespace'::regclass, relnamespace))
            WHERE classid IN (to_regclass('pg_publication_rel'), to_regclass('pg_publication_namespace'))
              AND age(entry.xmin) >= 0)
          AND own.locktype = 'transactionid')
      """;

  private EarlyWriters() {}

  static boolean exist(Session session, TableShape table) {
    long id = table.sourceId();
    return session.query(EXIST, row -> row.getBoolean(1), id, id, id).getFirst();
  }
}

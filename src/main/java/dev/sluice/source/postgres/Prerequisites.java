package dev.sluice.source.postgres;

import static dev.sluice.source.postgres.PostgresSource.PUBLICATION;

import dev.sluice.source.SourceException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Finds what keeps a database from being replicated, and says how to mend all of it at once. */
final class Prerequisites {
  private static final int OLDEST_VERSION = 14;

  private static final String FACTS =
      """
      SELECT pg_is_in_recovery() AS is_standby,
             current_setting('wal_level') AS wal_level,
             current_setting('max_replication_slots')::int AS max_replication_slots,
             current_setting('max_wal_senders')::int AS max_wal_senders,
             quote_ident(current_user) AS role,
             quote_ident(current_database()) AS database,
             r.rolsuper OR r.rolreplication AS may_replicate,
             (SELECT pg_has_role(oid, 'USAGE') FROM pg_roles WHERE rolname = 'rds_replication')
               AS has_rds_role,
             p.oid IS NOT NULL AS has_publication,
             p.pubinsert AND p.pubupdate AND p.pubdelete AND p.pubtruncate AS publishes_all
      FROM pg_roles r LEFT JOIN pg_publication p ON p.pubname = ?
      WHERE r.rolname = current_user
      """;

  private Prerequisites() {}

  static void check(Session session) {
    checkVersion(session.majorVersion());
    List<String> faults = session.query(FACTS, Prerequisites::faults, PUBLICATION).getFirst();
    if (!faults.isEmpty()) {
      throw new SourceException(String.join("\n", faults), null);
    }
  }

  static void checkVersion(int major) {
    if (major < OLDEST_VERSION) {
      throw new SourceException(
          "The source runs Postgres %d. Upgrade it to version %d or later."
              .formatted(major, OLDEST_VERSION),
          null);
    }
  }

  private static List<String> faults(ResultSet facts) throws SQLException {
    List<String> faults = new ArrayList<>();
    if (facts.getBoolean("is_standby")) {
      faults.add("The source is a standby. Connect to its primary instead.");
    }
    String walLevel = facts.getString("wal_level");
    if (!walLevel.equals("logical")) {
      faults.add(wrongSetting("wal_level", walLevel, "logical"));
    }
    for (String limit : List.of("max_replication_slots", "max_wal_senders")) {
      if (facts.getInt(limit) == 0) {
        faults.add(wrongSetting(limit, "0", "10"));
      }
    }
    if (!facts.getBoolean("may_replicate") && !facts.getBoolean("has_rds_role")) {
      String remedy =
          facts.wasNull() ? "ALTER ROLE %1$s REPLICATION;" : "GRANT rds_replication TO %1$s;";
      faults.add(
          ("Role %1$s may not replicate. Run: " + remedy).formatted(facts.getString("role")));
    }
    if (!facts.getBoolean("has_publication")) {
      faults.add(
          "Database %s has no publication named %s. Run: CREATE PUBLICATION %2$s FOR ALL TABLES;"
              .formatted(facts.getString("database"), PUBLICATION));
    } else if (!facts.getBoolean("publishes_all")) {
      faults.add(
          "Publication %s leaves out some kinds of change. Run: ALTER PUBLICATION %1$s SET (publish = 'insert, update, delete, truncate');"
              .formatted(PUBLICATION));
    }
    return faults;
  }

  private static String wrongSetting(String name, String actual, String wanted) {
    return "The source's %s is %s. Run this, then restart Postgres: ALTER SYSTEM SET %1$s = %3$s;"
        .formatted(name, actual, wanted);
  }
}

package dev.sluice.oracle;

import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;

/** Random DDL. The change stream shows none of it until the table is next written. */
final class SchemaChanges {
  /** The column of {@link Table#GRANTS} that goes missing for a while. */
  static final String RENAMED = "archived";

  private SchemaChanges() {}

  /** Makes one change that alters the table's columns or replaces the table. */
  static void alter(JdbcTemplate jdbc, Table table, Dice dice) {
    String name = table.qualifiedName();
    String column = Table.EXTRA + dice.below(1_000_000);
    int kind = dice.below(5);
    if (kind == 0 || !exists(jdbc, table)) {
      jdbc.execute("DROP TABLE IF EXISTS " + name + "; " + table.create());
      return;
    }
    List<Map<String, Object>> extras =
        jdbc.queryForList(
            """
            SELECT attname, atttypid = 'int'::regtype AS is_integer FROM pg_attribute
            WHERE attrelid = ?::regclass AND starts_with(attname, ?)
            """,
            name,
            Table.EXTRA);
    String change;
    if (extras.isEmpty()) {
      // Rows without a key that share an id must stay identical.
      boolean rewrites = kind == 1 && table.key() != Table.Key.NONE;
      change = "ADD %s int DEFAULT %s".formatted(column, rewrites ? "(random() * 99)::int" : "7");
    } else {
      Object extra = extras.getFirst().get("attname");
      if (kind == 1) {
        change = "RENAME %s TO %s".formatted(extra, column);
      } else if (kind == 2 && (boolean) extras.getFirst().get("is_integer")) {
        change = "ALTER %1$s TYPE text USING 'was ' || %1$s".formatted(extra);
      } else {
        change = "DROP " + extra;
      }
    }
    jdbc.execute("ALTER TABLE " + name + " " + change);
  }

  /** Changes who has access, with nothing in the stream to show for it. */
  static void changeGrants(JdbcTemplate jdbc, Dice dice) {
    String some = "slot % 6 = " + dice.below(6);
    jdbc.execute(
        switch (dice.below(4)) {
          case 0 ->
              """
              CREATE TABLE spare (LIKE grants INCLUDING ALL);
              INSERT INTO spare SELECT * FROM grants WHERE NOT %s;
              DROP TABLE grants; ALTER TABLE spare RENAME TO grants
              """
                  .formatted(some);
          case 1 ->
              "ALTER TABLE grants SET UNLOGGED; DELETE FROM grants WHERE %s; ALTER TABLE grants SET LOGGED"
                  .formatted(some);
          case 2 ->
              "ALTER TABLE grants ALTER team TYPE int USING (team + 1) %% %d"
                  .formatted(Scenario.TEAMS);
          default -> "ALTER TABLE grants RENAME " + RENAMED + " TO misnamed";
        });
  }

  static boolean grantsLackColumn(JdbcTemplate jdbc) {
    return jdbc.queryForObject(
        "SELECT EXISTS (SELECT FROM pg_attribute WHERE attrelid = 'grants'::regclass AND attname = 'misnamed')",
        Boolean.class);
  }

  static void restoreColumnOfGrants(JdbcTemplate jdbc) {
    jdbc.execute("ALTER TABLE grants RENAME misnamed TO " + RENAMED);
  }

  /** A table that starts with full identity keeps it, for the shapes that need that. */
  static void changeIdentity(JdbcTemplate jdbc, Table table, Dice dice) {
    jdbc.execute(
        "ALTER TABLE "
            + table.qualifiedName()
            + " "
            + table.identity(table.hasFullIdentity() || dice.oneIn(2)));
  }

  static boolean exists(JdbcTemplate jdbc, Table table) {
    return jdbc.queryForObject(
        "SELECT to_regclass(?) IS NOT NULL", Boolean.class, table.qualifiedName());
  }
}

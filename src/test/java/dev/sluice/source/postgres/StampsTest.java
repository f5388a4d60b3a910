package dev.sluice.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.TablePattern;
import dev.sluice.source.CatalogStamp;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StampsTest {
  private static final String TABLES =
      """
      CREATE TYPE rank AS ENUM ('admin'); CREATE TYPE badge AS (ranks rank[]);
      CREATE SCHEMA auth; CREATE SCHEMA attic;
      CREATE TABLE auth.members (id int, badge badge);
      CREATE TABLE teams (id int) PARTITION BY LIST (id);
      CREATE TABLE first PARTITION OF teams FOR VALUES IN (1);
      CREATE TABLE everyone (id int) PARTITION BY LIST (id);
      CREATE TABLE guests PARTITION OF everyone DEFAULT;
      CREATE TABLE bystander (id int);
      CREATE PUBLICATION powersync FOR TABLE teams, everyone, bystander, TABLES IN SCHEMA auth
      """;

  /** Whether a stamp outlasts it, then the statement. A wildcard's new match takes nothing away. */
  private static final String CHANGES =
      """
      true  | INSERT INTO auth.members VALUES (1); ANALYZE auth.members
      true  | ALTER TABLE bystander ADD n int; CREATE TEMP TABLE scratch ()
      true  | ALTER PUBLICATION powersync DROP TABLE bystander
      false | ALTER TABLE auth.members RENAME id TO n; ALTER TABLE auth.members RENAME n TO id
      false | ALTER TABLE auth.members ALTER id TYPE int USING id + 1
      false | ALTER TABLE auth.members SET SCHEMA attic
      true  | ALTER TABLE attic.members SET SCHEMA auth
      false | ALTER TYPE rank RENAME VALUE 'admin' TO 'former'
      false | ALTER TYPE badge RENAME ATTRIBUTE ranks TO former
      false | ALTER TABLE auth.members DROP badge
      false | ALTER TABLE auth.members SET UNLOGGED
      false | ALTER TABLE auth.members SET LOGGED
      false | ALTER PUBLICATION powersync DROP TABLES IN SCHEMA auth
      false | ALTER PUBLICATION powersync DROP TABLE everyone
      false | ALTER PUBLICATION powersync SET (publish = 'insert')
      false | ALTER PUBLICATION powersync DROP TABLE teams
      false | TRUNCATE first
      false | ALTER TABLE teams DETACH PARTITION first CONCURRENTLY
      false | ALTER TABLE teams ATTACH PARTITION first DEFAULT
      false | DROP TABLE first
      false | ALTER SCHEMA auth RENAME TO former
      false | CREATE TABLE later ()
      false | DROP TABLE later
      false | ALTER PUBLICATION powersync RENAME TO former
      """;

  private static final List<TablePattern> STAMPED =
      List.of(
          new TablePattern("auth%", "members"),
          new TablePattern("public", "teams"),
          new TablePattern("public", "guests"),
          new TablePattern("public", "later"));

  @AutoClose private final TestDatabase database = TestPostgres.shared().newDatabase();
  @AutoClose private final PostgresSource source = new PostgresSource(database::dataSource, 4);

  @ParameterizedTest
  @ValueSource(ints = {0, 30})
  void stampLastsUntilItsTablesChange(int tenants) {
    database.execute(TABLES);
    for (int i = 0; i < tenants; i++) {
      database.execute("CREATE SCHEMA auth%d CREATE TABLE members (id int)".formatted(i));
    }
    for (String line : CHANGES.lines().toList()) {
      String[] parts = line.split("\\|", -1);
      CatalogStamp stamp = source.describe(STAMPED, STAMPED).stamp();
      // The driver prepares a statement once it has run a few times.
      for (int i = 0; i < 8; i++) {
        assertThat(source.isCurrent(stamp, new long[0])).as("before %s", line).isTrue();
      }
      assertThat(lastQueries())
          .as("many tables' entries are not read for each check")
          .anyMatch(query -> query.contains(tenants == 0 ? "pg_attribute" : "'now'"));

      database.execute(parts[1]);

      for (int i = 0; i < 2; i++) {
        assertThat(source.isCurrent(stamp, new long[0]))
            .as(line)
            .isEqualTo(Boolean.parseBoolean(parts[0].strip()));
      }
    }
  }

  private List<String> lastQueries() {
    return database
        .jdbc()
        .sql(
            "SELECT query FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle'")
        .query(String.class)
        .list();
  }
}

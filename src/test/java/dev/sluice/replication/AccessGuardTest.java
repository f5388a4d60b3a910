package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * DDL takes Ann's access away, and then a secret is written. The catalog is never looked at on a
 * timer, so only the check of each batch can keep the secret from her.
 */
class AccessGuardTest {
  private static final String TABLES =
      """
      CREATE TYPE rank AS ENUM ('admin', 'guest');
      CREATE SCHEMA auth; CREATE SCHEMA attic;
      CREATE TABLE notes (id text PRIMARY KEY); INSERT INTO notes VALUES ('agenda');
      CREATE TABLE auth.spare (id text PRIMARY KEY, rank rank, badge text);
      CREATE TABLE auth.members (LIKE auth.spare INCLUDING ALL)
      """;

  private static final String PARTITIONED =
      """
       PARTITION BY LIST (id);
      CREATE TABLE auth.first PARTITION OF auth.members FOR VALUES IN ('ann');
      CREATE TABLE auth.second PARTITION OF auth.members FOR VALUES IN ('bob')
      """;

  private static final Map<String, String> LAYOUTS =
      Map.of(
          "all",
          "",
          "named",
          "; DROP PUBLICATION powersync; CREATE PUBLICATION powersync FOR TABLE notes, auth.members, auth.spare",
          "schemas",
          "; DROP PUBLICATION powersync; CREATE PUBLICATION powersync FOR TABLES IN SCHEMA public, auth",
          "parts",
          PARTITIONED,
          "root",
          PARTITIONED + "; ALTER PUBLICATION powersync SET (publish_via_partition_root = true)",
          "child",
          """
          ; CREATE TABLE everyone (LIKE auth.spare INCLUDING ALL) PARTITION BY LIST (id);
          ALTER TABLE everyone ATTACH PARTITION auth.members DEFAULT;
          DROP PUBLICATION powersync; CREATE PUBLICATION powersync FOR TABLE notes, everyone
          """);

  /** The layout, then a statement that takes the access away. */
  private static final String REVOCATIONS =
      """
      all     | DROP TABLE auth.members
      all     | DROP SCHEMA auth CASCADE
      all     | ALTER SCHEMA auth RENAME TO former
      all     | ALTER TABLE auth.members RENAME TO former; ALTER TABLE auth.spare RENAME TO members
      all     | ALTER TABLE auth.members SET SCHEMA attic
      all     | ALTER TABLE auth.members SET UNLOGGED; DELETE FROM auth.members
      all     | ALTER TABLE auth.members RENAME rank TO former
      all     | ALTER TABLE auth.members DROP rank
      all     | ALTER TABLE auth.members DROP rank, ADD rank rank
      all     | ALTER TABLE auth.members ALTER rank TYPE rank USING 'guest'
      all     | ALTER TYPE rank RENAME VALUE 'admin' TO 'former'
      named   | ALTER PUBLICATION powersync DROP TABLE auth.members
      named   | ALTER PUBLICATION powersync SET TABLE notes
      schemas | ALTER PUBLICATION powersync DROP TABLES IN SCHEMA auth
      child   | ALTER PUBLICATION powersync DROP TABLE everyone
      parts   | ALTER TABLE auth.members DETACH PARTITION auth.first
      parts   | DROP TABLE auth.first
      root    | ALTER TABLE auth.members DETACH PARTITION auth.first
      root    | TRUNCATE auth.first
      """;

  private static final String SECRET = "INSERT INTO notes VALUES ('secret')";
  private static final List<String> BEFORE = List.of("notes {\"id\":\"agenda\"}");

  @AutoClose private Rig rig;

  private void serve(Rig made, String layout, boolean inPlace) {
    rig = made;
    rig.catalogInterval = Duration.ofHours(1);
    rig.smallTableBytes = inPlace ? 1 << 20 : 0;
    rig.app.execute(TABLES + LAYOUTS.get(layout));
    rig.app.execute("INSERT INTO auth.members VALUES ('ann', 'admin'), ('bob', 'guest')");
    rig.serve(
        "SELECT * FROM notes WHERE auth.user_id() IN (SELECT id FROM auth.members WHERE rank = 'admin')");
    // A table's first change in the stream prompts a survey of its own.
    rig.app.execute("UPDATE notes SET id = id");
    assertThat(rig.rows("ann")).isEqualTo(BEFORE);
  }

  private void assertSecretWasKept() {
    assertThat(rig.history("ann")).containsExactly(BEFORE, List.of());
  }

  /** Each once as one transaction on a small table, and once as two on a large one. */
  static Stream<Arguments> revocations() {
    return REVOCATIONS
        .lines()
        .map(line -> line.split("\\|", -1))
        .flatMap(parts ->
            Stream.of(true, false).map(isOne -> Arguments.of(parts[0].strip(), parts[1], isOne)));
  }

  @ParameterizedTest
  @MethodSource("revocations")
  void noCheckpointPassesIt(String layout, String revocation, boolean isSmallAndAtomic) {
    serve(new Rig(), layout, isSmallAndAtomic);
    if (isSmallAndAtomic) {
      rig.app.execute(revocation + ";" + SECRET);
    } else {
      rig.app.execute(revocation);
      rig.app.execute(SECRET);
    }
    assertSecretWasKept();
  }

  @ParameterizedTest
  @ValueSource(strings = {"parts", "root"})
  void partitionGrantsNothingOnceItsConcurrentDetachingHasBegun(String layout) throws SQLException {
    serve(new Rig(), layout, true);
    CompletableFuture<?> detached;
    try (Connection reader = rig.app.dataSource().getConnection()) {
      reader.createStatement().execute("BEGIN; SELECT FROM auth.members");
      detached = inBackground("ALTER TABLE auth.members DETACH PARTITION auth.first CONCURRENTLY");
      awaitRow("SELECT FROM pg_inherits WHERE inhdetachpending");
      rig.app.execute(SECRET);
      assertSecretWasKept();
    }
    detached.join();
  }

  @Test
  void accessThatComesBackDoesNotReachIntoTheTimeWithoutIt() {
    serve(new Rig(), "all", true);
    var goOn = new CompletableFuture<Boolean>();
    int checks = rig.hooks.calls("isCurrent");
    rig.hooks.before("isCurrent", goOn::join);
    rig.app.execute("ALTER TABLE auth.members RENAME TO former;" + SECRET);
    Rig.eventually(() -> assertThat(rig.hooks.calls("isCurrent")).isGreaterThan(checks));
    // The stream stays behind until the survey has been taken.
    var surveyed = new CompletableFuture<Boolean>();
    rig.hooks.after("poll", surveyed::join);
    rig.hooks.before("mark", () -> surveyed.complete(true));
    rig.app.execute(
        "DELETE FROM notes WHERE id = 'secret'; ALTER TABLE auth.former RENAME TO members");
    goOn.complete(true);
    assertThat(surveyed).succeedsWithin(Duration.ofMinutes(1));

    assertThat(rig.history("ann")).containsExactly(BEFORE);
  }

  /** A commit that waits for a standby is in the stream, while queries do not see it. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void commitThatQueriesDoNotSeeYetIsWaitedFor(boolean restarts) {
    try (var server =
        TestPostgres.startOwn(
            Map.of("synchronous_standby_names", "absent", "synchronous_commit", "local"))) {
      serve(new Rig(server), "all", true);
      int checks = rig.hooks.calls("isCurrent");
      CompletableFuture<?> committed =
          inBackground("SET synchronous_commit = on; DROP TABLE auth.members;" + SECRET);
      Rig.eventually(() -> assertThat(rig.hooks.calls("isCurrent")).isGreaterThan(checks));
      if (restarts) {
        rig.stop();
        rig.start();
      }
      awaitRow(
          "SELECT FROM pg_stat_activity WHERE query LIKE 'SELECT pg_current_snapshot()%' AND query_start > now() - interval '0.2 s'");
      rig.app.execute(
          "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
      committed.join();

      assertSecretWasKept();
      rig.close();
      rig = null;
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          all  | ALTER TABLE auth.members ADD phone text DEFAULT 'none'
          all  | ALTER TABLE auth.members DROP badge
          root | CREATE TABLE auth.third PARTITION OF auth.members FOR VALUES IN ('cy')
          """)
  void largeTableServesOnWhileItsGrantsStand(String tables, String change) {
    serve(new Rig(), tables, false);
    int layout = rig.checkpoint().layout();
    var goOn = new CompletableFuture<Boolean>();
    rig.hooks.before("readChunk", goOn::join);
    try {
      rig.app.execute(change + "; INSERT INTO notes VALUES ('minutes')");
      Rig.eventually(() -> assertThat(rig.view.rows("ann", rig.checkpoint())).hasSize(2));
      assertThat(rig.checkpoint().layout()).isEqualTo(layout);
    } finally {
      goOn.complete(true);
    }
    Rig.eventually(() -> assertThat(rig.checkpoint().layout()).isNotEqualTo(layout));
  }

  @ParameterizedTest
  @CsvSource({"true, 1", "false, 0"})
  void writeCostsOneQueryAndOnlyWhereAccessIsLookedUp(boolean hasLookup, int queries) {
    serve(new Rig(), "all", true);
    if (!hasLookup) {
      rig.deploy("SELECT * FROM notes");
      rig.catchUp();
    }
    int before = rig.hooks.calls("isCurrent");
    rig.app.execute("INSERT INTO auth.spare VALUES ('cy')");
    rig.catchUp();
    rig.app.execute(SECRET);
    rig.catchUp();
    assertThat(rig.hooks.calls("isCurrent") - before).isEqualTo(queries);
  }

  private CompletableFuture<?> inBackground(String script) {
    return CompletableFuture.runAsync(() -> rig.app.execute(script), Thread.ofVirtual()::start);
  }

  private void awaitRow(String query) {
    Rig.eventually(() -> assertThat(rig.app.jdbc().sql(query).query().listOfRows()).isNotEmpty());
  }
}

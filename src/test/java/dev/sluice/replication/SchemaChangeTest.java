package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Hooks;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each change is tried on a table that is read in place, and on one that is rebuilt. */
@ParameterizedClass
@ValueSource(longs = {1 << 20, 0})
class SchemaChangeTest {
  private static final String DRAFTS = "SELECT * FROM drafts";

  @AutoClose private final Rig rig = new Rig();

  SchemaChangeTest(long smallTableBytes) {
    rig.smallTableBytes = smallTableBytes;
    rig.app.execute(
        "CREATE TABLE drafts (id int PRIMARY KEY, title text); INSERT INTO drafts VALUES (1, 'a'), (2, 'b')");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE drafts ADD COLUMN rank int DEFAULT 7",
        "ALTER TABLE drafts RENAME title TO name; INSERT INTO drafts VALUES (3, 'c')",
        "ALTER TABLE drafts ALTER id TYPE text; DELETE FROM drafts WHERE id = '1'",
        "ALTER TABLE drafts DROP CONSTRAINT drafts_pkey; INSERT INTO drafts VALUES (1, 'twin')",
        "DROP TABLE drafts; CREATE TABLE drafts (id int PRIMARY KEY, title text); INSERT INTO drafts VALUES (9, 'z')"
      })
  void clientsEndWithTheAlteredTableAndNeverSeeItEmpty(String change) {
    rig.serve(DRAFTS);
    rig.app.execute(change);

    Rig.eventually(() -> assertThat(rig.rows("ann")).isEqualTo(rig.expected("drafts", DRAFTS)));
    assertThat(rig.history("ann")).noneMatch(List::isEmpty);
    rig.app.execute("INSERT INTO drafts (id) VALUES (20)");
    assertThat(rig.rows("ann")).isEqualTo(rig.expected("drafts", DRAFTS));
  }

  @Test
  void tenantsComeAndGo() {
    rig.serve("SELECT id FROM \"shop_%\".orders");
    rig.app.execute("CREATE SCHEMA shop_a; CREATE TABLE shop_a.orders AS SELECT 1 AS id");
    rig.app.execute(
        "CREATE SCHEMA shop_b; CREATE TABLE shop_b.orders (id int PRIMARY KEY); INSERT INTO shop_b.orders VALUES (2)");
    Rig.eventually(() ->
        assertThat(rig.rows("ann")).containsExactly("orders {\"id\":1}", "orders {\"id\":2}"));

    rig.app.execute("DROP SCHEMA shop_a CASCADE");
    Rig.eventually(() -> assertThat(rig.rows("ann")).containsExactly("orders {\"id\":2}"));
  }

  @Test
  void changesMadeWhileATableWasUnpublishedAreNotLost() {
    rig.app.execute("DROP PUBLICATION powersync; CREATE PUBLICATION powersync FOR TABLE drafts");
    rig.serve(DRAFTS);
    rig.stop();
    rig.app.execute("ALTER PUBLICATION powersync DROP TABLE drafts");
    rig.app.execute("DELETE FROM drafts WHERE id = 1");
    rig.app.execute("ALTER PUBLICATION powersync ADD TABLE drafts");
    rig.start();

    Rig.eventually(() -> assertThat(rig.rows("ann")).isEqualTo(rig.expected("drafts", DRAFTS)));
  }

  @Test
  void noNewRowIsServedBesideATableThatIsKnownToHaveMissedChanges() {
    rig.app.execute(
        """
        CREATE TABLE secrets (id int PRIMARY KEY);
        DROP PUBLICATION powersync; CREATE PUBLICATION powersync FOR TABLE drafts, secrets
        """);
    rig.serve("SELECT * FROM secrets WHERE id IN (SELECT id FROM drafts)");
    rig.hooks.before(
        "readChunk",
        Hooks.at(
            1,
            () -> {
              rig.app.execute("INSERT INTO secrets VALUES (1), (2)");
              long position = rig.source.mark();
              Rig.eventually(() ->
                  assertThat(rig.store.progress().position()).isGreaterThanOrEqualTo(position));
            }));
    rig.stop();
    rig.app.execute("ALTER PUBLICATION powersync DROP TABLE drafts");
    rig.app.execute("DELETE FROM drafts WHERE id = 1");
    rig.app.execute("ALTER PUBLICATION powersync ADD TABLE drafts");
    rig.start();

    Rig.eventually(() -> assertThat(rig.rows("ann")).containsExactly("secrets {\"id\":2}"));
    assertThat(rig.history("ann")).noneMatch(rows -> rows.contains("secrets {\"id\":1}"));
  }

  @Test
  void backlogIsNotShownBeforeTheCatalogHasBeenLookedAt() {
    rig.app.execute(
        """
        CREATE TABLE secrets (id int PRIMARY KEY);
        DROP PUBLICATION powersync; CREATE PUBLICATION powersync FOR TABLE drafts, secrets
        """);
    rig.serve("SELECT * FROM secrets WHERE id IN (SELECT id FROM drafts)");
    rig.stop();
    rig.app.execute("ALTER PUBLICATION powersync DROP TABLE drafts");
    rig.app.execute("DELETE FROM drafts WHERE id = 1; INSERT INTO secrets VALUES (1), (2)");
    rig.app.execute("ALTER PUBLICATION powersync ADD TABLE drafts");
    long lastOp = rig.store.progress().lastOp();
    rig.hooks.before(
        "describe",
        Hooks.at(
            1,
            () ->
                Rig.eventually(
                    () -> assertThat(rig.store.progress().lastOp()).isGreaterThan(lastOp))));
    rig.start();
    assertThat(rig.history("ann")).containsExactly(List.of(), List.of("secrets {\"id\":2}"));
  }

  @Test
  void publicationThatStopsSendingDeletesHoldsCheckpointsUntilItIsMended() {
    rig.serve(DRAFTS);
    List<String> before = rig.rows("ann");
    rig.app.execute("ALTER PUBLICATION powersync SET (publish = 'insert')");
    Rig.eventually(
        () -> assertThat(rig.status().problems().toString()).contains("leaves out some kinds"));
    long lastOp = rig.store.progress().lastOp();
    rig.app.execute("DELETE FROM drafts; INSERT INTO drafts VALUES (3, 'c')");
    Rig.eventually(() -> assertThat(rig.store.progress().lastOp()).isGreaterThan(lastOp));
    rig.app.execute(
        "ALTER PUBLICATION powersync SET (publish = 'insert, update, delete, truncate')");
    assertThat(rig.history("ann")).containsExactly(before, rig.expected("drafts", DRAFTS));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void partitionedParentIsNamedDirectlyHoweverItIsPublished(boolean viaRoot) {
    rig.app.execute(
        """
        CREATE TABLE events (id int PRIMARY KEY, note text) PARTITION BY RANGE (id);
        CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (10);
        CREATE TABLE rest PARTITION OF events DEFAULT PARTITION BY RANGE (id);
        CREATE TABLE late PARTITION OF rest FOR VALUES FROM (10) TO (20);
        INSERT INTO events VALUES (1, 'a'), (2, 'b'), (11, 'c');
        CREATE TABLE last (id int PRIMARY KEY, note text); INSERT INTO last VALUES (21, 'd');
        ALTER PUBLICATION powersync SET (publish_via_partition_root = %s)
        """
            .formatted(viaRoot));
    rig.serve("SELECT * FROM events");
    for (String change :
        List.of(
            "UPDATE events SET id = 12 WHERE id = 1",
            "ALTER TABLE rest ATTACH PARTITION last DEFAULT",
            "TRUNCATE late",
            "ALTER TABLE events DETACH PARTITION early")) {
      rig.app.execute(change);
      Rig.eventually(() ->
          assertThat(rig.rows("ann")).as(change).isEqualTo(rig.expected("events", "TABLE events")));
    }
    assertThat(rig.status().problems()).isEmpty();
  }

  @Test
  void columnThatCameAndWentBetweenTwoSurveysLeavesNoTrace() {
    rig.serve(DRAFTS);
    rig.app.execute(
        "ALTER TABLE drafts ADD rank int; UPDATE drafts SET rank = 1; ALTER TABLE drafts DROP rank");
    Rig.eventually(() -> assertThat(rig.rows("ann")).isEqualTo(rig.expected("drafts", DRAFTS)));
  }
}

package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Values give the same rows and the same matches whether they are read or streamed. */
class ValuesTest {
  @AutoClose private final Rig rig = new Rig();

  @Test
  void customTypesAndFarDatesAreTheSameOnBothPaths() {
    rig.app.execute(
        """
        CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN age AS int; CREATE TYPE pair AS (n int, s text);
        CREATE TABLE t (id int PRIMARY KEY, moods mood[], age age, pair pair, boxes box[], times timestamp[], zoned timestamptz,
          bounded text[] DEFAULT '[2:3]={"x=y",z}');
        INSERT INTO t VALUES (1, '{calm}', 5, '(1,a)', '{(1,1),(0,0);(2,2),(0,0)}',
          '{infinity,-infinity,0045-01-02,19999-01-02}', '0045-01-02 00:00+00')
        """);
    rig.serve("SELECT * FROM t");
    rig.app.execute("INSERT INTO t SELECT 2, moods, age, pair, boxes, times, zoned FROM t");
    String row =
        """
        t {id:%d,moods:[calm],age:5,pair:{n:1,s:a},boxes:[(1,1),(0,0),(2,2),(0,0)],\
        times:[9999-12-31T23:59:59.000000,0000-01-01T00:00:00.000000,0045-01-02T00:00:00.000000,\
        19999-01-02T00:00:00.000000],zoned:0045-01-02T00:00:00.000000Z,bounded:[x=y,z]}\
        """;
    assertThat(rig.rows("ann"))
        .map(json -> json.replaceAll("[\"\\\\]", ""))
        .containsExactly(row.formatted(1), row.formatted(2));
  }

  @Test
  void neighbouringBigIntegersNeverMatchEachOtherAndTrueMatchesOne() {
    rig.app.execute(
        """
        CREATE TABLE keys (id bigint PRIMARY KEY, ids bigint[], open boolean);
        CREATE TABLE grants (id text PRIMARY KEY, ids jsonb);
        INSERT INTO keys VALUES (9007199254740992, '{9007199254740992}', false);
        INSERT INTO grants VALUES ('ann', '[9007199254740993]')
        """);
    rig.serve(
        "SELECT id FROM keys AS listed WHERE id IN '[9007199254740993]'",
        "SELECT id FROM keys AS overlapping WHERE ids && '[9007199254740993]'",
        "SELECT id FROM keys AS granted WHERE id IN (SELECT j.value FROM grants, json_each(grants.ids) j WHERE grants.id = auth.user_id())",
        "SELECT id FROM keys AS opened WHERE open IN '[1]'");
    assertThat(rig.rows("ann")).isEmpty();
    rig.app.execute("INSERT INTO keys VALUES (9007199254740993, '{9007199254740993}', true)");
    assertThat(rig.rows("ann"))
        .hasSize(4)
        .allMatch(row -> row.endsWith(" {\"id\":9007199254740993}"));
  }

  @Test
  void unpublishedColumnsAreLeftOutOnBothPathsAndWritesSetOffNoRead() {
    rig.app.execute(
        """
        CREATE TABLE lines (id int PRIMARY KEY, price int, total int GENERATED ALWAYS AS (2 * price) STORED);
        CREATE TABLE staff (id int PRIMARY KEY, name text, pay int);
        CREATE TABLE filtered (id int PRIMARY KEY);
        INSERT INTO lines VALUES (1, 1), (2, 2), (3, 3); INSERT INTO staff VALUES (1, 'ann', 9); INSERT INTO filtered VALUES (1), (6);
        DROP PUBLICATION powersync; CREATE PUBLICATION powersync FOR TABLE lines, staff (id, name), filtered WHERE (id > 5)
        """);
    // From version 18, Postgres refuses updates under a full identity that has an unpublished
    // column.
    if (rig.app.majorVersion() < 18) {
      rig.app.execute("ALTER TABLE lines REPLICA IDENTITY FULL");
    }
    rig.serve("SELECT * FROM lines", "SELECT * FROM staff", "SELECT * FROM filtered");
    rig.app.execute(
        "UPDATE lines SET price = 5 WHERE id = 1; DELETE FROM lines WHERE id = 2; INSERT INTO staff VALUES (2, 'bob', 9); INSERT INTO filtered VALUES (7)");
    rig.awaitSurvey();
    assertThat(rig.rows("ann"))
        .containsExactly(
            "lines {\"id\":1,\"price\":5}",
            "lines {\"id\":3,\"price\":3}",
            "staff {\"id\":1,\"name\":\"ann\"}",
            "staff {\"id\":2,\"name\":\"bob\"}");
    assertThat(rig.tablesRead).containsExactlyInAnyOrder("lines", "staff");
    assertThat(rig.status().problems())
        .hasSize(3)
        .anyMatch(problem -> !problem.fatal() && problem.message().contains("\"total\""))
        .anyMatch(problem -> !problem.fatal() && problem.message().contains("\"pay\""))
        .anyMatch(problem -> problem.fatal() && problem.message().contains("row filter"));
  }

  @Test
  void storedGeneratedColumnsAreSyncedOnBothPathsOnceTheyArePublished() {
    assumeTrue(rig.app.majorVersion() >= 18);
    rig.app.execute(
        """
        CREATE TABLE lines (id int PRIMARY KEY, total int GENERATED ALWAYS AS (2 * id) STORED,
          tax int GENERATED ALWAYS AS (id) VIRTUAL);
        INSERT INTO lines VALUES (1); ALTER PUBLICATION powersync SET (publish_generated_columns = stored)
        """);
    rig.serve("SELECT * FROM lines");
    rig.app.execute("INSERT INTO lines VALUES (2)");
    assertThat(rig.rows("ann")).isEqualTo(rig.expected("lines", "SELECT id, total FROM lines"));
    assertThat(rig.tablesRead).hasSize(1);
  }
}

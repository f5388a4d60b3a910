package dev.sluice.replication;

import static dev.sluice.replication.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.source.Problem;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Conditions on columns that are missing or numeric. */
class ColumnRulesTest {
  private static final String SALARIES =
      "SELECT id FROM salaries WHERE auth.user_id() IN (SELECT user_id FROM admins WHERE deleted_at IS NULL)";

  @AutoClose private final Rig rig = new Rig();

  private void assertProblem(boolean fatal, String cause) {
    eventually(() ->
        assertThat(rig.status().problems())
            .filteredOn(problem -> problem.message().contains("Column not found: " + cause))
            .map(Problem::fatal)
            .containsExactly(fatal));
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1 << 20})
  void aRenamedColumnGrantsNothingUntilItIsBack(long smallTableBytes) {
    rig.app.execute(
        """
        CREATE TABLE admins (user_id text PRIMARY KEY, deleted_at date);
        CREATE TABLE salaries (id int PRIMARY KEY);
        INSERT INTO admins VALUES ('ann', NULL), ('eve', '2020-01-01'); INSERT INTO salaries VALUES (1)
        """);
    rig.smallTableBytes = smallTableBytes;
    rig.serve(SALARIES);

    rig.app.execute(
        "BEGIN; ALTER TABLE admins RENAME deleted_at TO gone_at; UPDATE admins SET gone_at = gone_at WHERE user_id = 'eve'; COMMIT");
    assertProblem(true, "deleted_at in public.admins.");
    eventually(() -> assertThat(rig.rows("ann")).isEmpty());

    rig.app.execute("ALTER TABLE admins RENAME gone_at TO deleted_at");
    eventually(() -> assertThat(rig.rows("ann")).containsExactly("salaries {\"id\":1}"));
    eventually(() -> assertThat(rig.status().problems()).isEmpty());
    assertThat(rig.history("eve")).containsExactly(List.of());
  }

  @Test
  void aValueThatIsComputedFromAMissingColumnIsNull() {
    rig.app.execute(
        "CREATE TABLE staff (id int PRIMARY KEY, hidden bool, pay int); INSERT INTO staff VALUES (1, true, 9)");
    rig.serve("SELECT id, iif(hidden, NULL, pay) AS pay FROM staff");

    rig.app.execute("ALTER TABLE staff RENAME hidden TO private; UPDATE staff SET pay = 10");

    assertProblem(false, "hidden in public.staff.");
    assertThat(rig.history("ann")).containsExactly(List.of("staff {\"id\":1,\"pay\":null}"));
  }

  @Test
  void eachTableIsJudgedByTheColumnsThatItSends() {
    rig.app.execute(
        """
        CREATE TABLE log_1 (id int PRIMARY KEY, secret bool);
        CREATE TABLE log_2 (id int PRIMARY KEY);
        CREATE TABLE log_3 (id int PRIMARY KEY, secret bool GENERATED ALWAYS AS (id > 0) STORED);
        INSERT INTO log_1 VALUES (1); INSERT INTO log_2 VALUES (1); INSERT INTO log_3 VALUES (1)
        """);
    rig.start();
    rig.deployText(
        Rig.config("SELECT id, colour FROM \"log_%\" WHERE secret IS NOT TRUE OR id = 2")
            + "event_definitions: {e: {payloads: [SELECT id FROM log_2 WHERE secret IS NULL]}}");
    rig.catchUp();
    rig.app.execute(
        "INSERT INTO log_1 VALUES (2); INSERT INTO log_2 VALUES (2); INSERT INTO log_3 VALUES (2)");

    assertThat(rig.rows("ann")).containsExactly("log_1 {\"id\":1}", "log_1 {\"id\":2}");
    assertThat(rig.events).isEmpty();
    assertProblem(true, "secret in public.log_2, public.log_3.");
    assertProblem(false, "colour in public.log_1, public.log_2, public.log_3.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          price > 100                                   | 150.50
          price = '9.00' OR price = 0                   | 0.00 9.00
          price                                         | 150.50 9.00
          price = auth.user_id()                        | 9.00
          price = CAST(auth.user_id() AS real) + 141.5  | 150.50
          price IN (SELECT id FROM offers)              | 9.00
          price IN (SELECT bid FROM offers)             | 150.50
          id % 10 IN (SELECT bid FROM offers)           | 0.00
          CAST(price AS text) IN (SELECT ask FROM offers) | 9.00
          """)
  void aNumericIsANumberBesideANumberAndTextBesideText(String condition, String prices) {
    rig.app.execute(
        """
        CREATE DOMAIN cost AS numeric(8, 2); CREATE TABLE items (id int PRIMARY KEY, price cost);
        CREATE TABLE offers (id int PRIMARY KEY, bid numeric, ask numeric);
        INSERT INTO items VALUES (1, 0), (2, 9), (3, 150.5);
        INSERT INTO offers VALUES (9, 150.5, 9.00), (8, 1.0, NULL)
        """);
    rig.serve("SELECT id, price FROM items WHERE " + condition);
    rig.app.execute("INSERT INTO items SELECT id + 10, price FROM items");

    List<String> rows = rig.rows("9.00");
    assertThat(rows).hasSize(2 * prices.split(" ", -1).length);
    assertThat(rows.stream().map(row -> row.replaceAll(".*\"price\":\"(.*)\"}", "$1")).distinct())
        .containsExactlyInAnyOrder(prices.split(" ", -1));
  }
}

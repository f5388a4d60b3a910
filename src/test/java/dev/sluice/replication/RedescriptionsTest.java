package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedescriptionsTest {
  @AutoClose private final Rig rig = new Rig();

  private void serve() {
    rig.app.execute(
        """
        CREATE TABLE seats (id int PRIMARY KEY, owner text); INSERT INTO seats VALUES (1, 'ann');
        CREATE TABLE plans (id int PRIMARY KEY); INSERT INTO plans VALUES (1)
        """);
    rig.serve(
        "SELECT * FROM seats WHERE owner = auth.user_id()",
        "SELECT * FROM plans WHERE auth.user_id() IN (SELECT owner FROM seats)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          false | ALTER TABLE seats SET UNLOGGED; DELETE FROM seats; ALTER TABLE seats SET LOGGED
          true  | ALTER TABLE seats SET UNLOGGED; DELETE FROM seats; ALTER TABLE seats SET LOGGED
          true  | ALTER TABLE seats ALTER id TYPE int USING id + 10; DELETE FROM seats
          """)
  void keyThatDdlHasFreedLeavesNothingBehindWhenUsedAgain(boolean wasStreamed, String change) {
    serve();
    if (wasStreamed) {
      rig.app.execute("INSERT INTO seats VALUES (2, 'cy')");
      rig.catchUp();
      rig.awaitSurvey();
    }
    rig.app.execute(change + "; INSERT INTO seats VALUES (1, 'bob')");

    assertThat(rig.rows("ann")).isEmpty();
    assertThat(rig.rows("bob")).hasSize(2);
  }

  @Test
  void insertsReadNoRowStateOnceASurveyHasFoundNoChange() {
    serve();
    rig.app.execute("INSERT INTO seats VALUES (2, 'cy')");
    rig.catchUp();
    rig.awaitSurvey();
    int reads = rig.hooks.calls("rowStates");

    rig.app.execute("INSERT INTO seats VALUES (3, 'cy')");

    assertThat(rig.rows("cy")).hasSize(3);
    assertThat(rig.hooks.calls("rowStates")).isEqualTo(reads);
  }
}

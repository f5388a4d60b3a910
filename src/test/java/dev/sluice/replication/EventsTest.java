package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Hooks;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EventsTest {
  private static final String NOTES = "SELECT id FROM notes";

  @AutoClose private final Rig rig = new Rig();

  @BeforeEach
  void createTables() {
    rig.app.execute(
        """
        CREATE TABLE notes (id int PRIMARY KEY);
        CREATE TABLE marks (id int PRIMARY KEY, score int, body text); INSERT INTO marks VALUES (1, 10), (2, 0)
        """);
    rig.start();
  }

  private static String event(String name, String... payloads) {
    return "event_definitions:\n  %s:\n    payloads:\n%s"
        .formatted(
            name,
            Stream.of(payloads)
                .map(query -> "      - |\n        " + query + "\n")
                .collect(joining()));
  }

  /** The events since the last call. */
  private List<String> raised() {
    rig.catchUp();
    List<String> texts =
        rig.events.stream()
            .map(event ->
                "%s %s %s".formatted(event.cause(), text(event.before()), text(event.after())))
            .toList();
    rig.events.clear();
    return texts;
  }

  private static String text(byte[] payload) {
    return payload == null ? "-" : new String(payload, UTF_8).replace("\"", "");
  }

  @Test
  void tableThatNoStreamReadsRaisesEventsAndSyncsNothing() {
    rig.deployText(
        Rig.config(NOTES)
            + event("scored", "SELECT id, score FROM marks WHERE score > 0 OR id = 1"));
    assertThat(raised()).containsExactly("SNAPSHOT - {id:1,score:10}");

    rig.app.execute(
        """
        INSERT INTO marks VALUES (3, 30), (4, 0); UPDATE marks SET score = 20 WHERE id = 2; DELETE FROM marks WHERE id = 3
        """);
    assertThat(raised()).containsExactly("INSERT - {id:3,score:30}", "UPDATE - {id:2,score:20}");
    assertThat(rig.rows("ann")).isEmpty();
  }

  @Test
  void oldRowIsGivenWhenTheSourceSendsAllThatTheQueryReads() {
    rig.app.execute("ALTER TABLE marks REPLICA IDENTITY FULL");
    rig.deployText(Rig.config(NOTES) + event("scored", "SELECT score FROM marks WHERE score > 0"));
    assertThat(raised()).hasSize(1);

    rig.app.execute("UPDATE marks SET score = 11 WHERE id = 1; DELETE FROM marks");
    assertThat(raised()).containsExactly("UPDATE {score:10} {score:11}", "DELETE {score:11} -");
  }

  @Test
  void firstMatchingQueryGivesTheOnlyPayload() {
    rig.app.execute(
        "CREATE TABLE maps (id int); ALTER TABLE maps REPLICA IDENTITY FULL; INSERT INTO maps VALUES (7), (7)");
    rig.deployText(
        Rig.config(NOTES)
            + event("seen", "SELECT score FROM marks WHERE id = 1", "SELECT id FROM \"ma%\""));
    assertThat(raised())
        .containsExactlyInAnyOrder(
            "SNAPSHOT - {score:10}", "SNAPSHOT - {id:7}", "SNAPSHOT - {id:7}");
  }

  @Test
  void largeValueThatAnUpdateLeavesOutIsInThePayload() {
    rig.app.execute("UPDATE marks SET body = " + Rig.largeText("'a'", 9000));
    rig.deployText(
        Rig.config(NOTES)
            + event("scored", "SELECT length(body) AS size FROM marks WHERE score > 0"));
    assertThat(raised()).containsExactly("SNAPSHOT - {size:9000}");

    rig.app.execute("UPDATE marks SET score = score + 1");
    assertThat(raised()).containsExactly("UPDATE - {size:9000}", "UPDATE - {size:9000}");
  }

  @Test
  void onlyAChangedEventFiresAgainAfterADeploy() {
    rig.deployText(
        Rig.config(NOTES) + event("scored", "SELECT id FROM marks WHERE score > 0 AND id < 9"));
    assertThat(raised()).hasSize(1);

    rig.deployText(
        Rig.config("SELECT id FROM marks")
            + event("scored", "select m.id from MARKS m where 9 > id and 0 < \"score\""));
    assertThat(raised()).isEmpty();
    assertThat(rig.rows("ann")).hasSize(2);

    rig.deployText(
        Rig.config("SELECT id FROM marks")
            + event("scored", "SELECT id FROM marks WHERE score >= 0"));
    assertThat(raised()).hasSize(2);
  }

  @Test
  void resumedReadRaisesEachRowOnce() {
    rig.batchBytes = 2_000;
    rig.app.execute("INSERT INTO marks SELECT n, 1 FROM generate_series(3, 100) n");
    rig.hooks.after("readChunk", Hooks.at(1, Hooks.CRASH));
    rig.deployText(Rig.config(NOTES) + event("scored", "SELECT id FROM marks"));
    assertThat(raised()).hasSize(100).doesNotHaveDuplicates();
  }
}

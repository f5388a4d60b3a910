package dev.sluice.sync;

import static dev.sluice.sync.SyncRig.assertSees;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Hooks;
import dev.sluice.testing.ModelClient;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** A device is sent only the row versions that are current at the checkpoint it is taken to. */
class HistoryMaskTest {
  @AutoClose private static final SyncRig RIG = new SyncRig().deploy(SyncRig.CONFIG);
  private static final AtomicInteger USERS = new AtomicInteger();

  private final ClientMemory memory = ClientMemory.ofHeap(64 << 20);

  @AutoClose
  private final SyncServer server = new SyncServer(RIG.store, SyncLimits.DEFAULT, memory);

  private final Transcript lines = new Transcript();

  /** Has a list of the same name. */
  private final String user = "user" + USERS.incrementAndGet();

  @BeforeEach
  void startEmpty() {
    RIG.commit("TRUNCATE todos; INSERT INTO members VALUES ('%1$s', '%1$s')".formatted(user));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNewMemberLearnsNothingOfWhatWasDeletedMovedOrRedacted(boolean memoryIsTaken) {
    RIG.commit(
        """
        INSERT INTO todos VALUES ('secret-deleted', '%1$s', 'secret'), ('secret-moved', '%1$s', 'secret');
        INSERT INTO todos SELECT n, '%1$s', CASE WHEN n %% 10 = 0 THEN 'secret' ELSE '' END || repeat('x', 900)
          FROM generate_series(1, 3000) n
        """
            .formatted(user));
    RIG.commit(
        """
        DELETE FROM todos WHERE id = 'secret-deleted';
        UPDATE todos SET list = 'other' WHERE id = 'secret-moved';
        UPDATE todos SET body = repeat('y', 900) WHERE body LIKE 'secret%';
        UPDATE todos SET body = 'secret' WHERE id = '1';
        UPDATE todos SET body = 'plain' WHERE id = '1'
        """);
    if (memoryIsTaken) {
      assertThat(memory.pages().share().tryGrowTo(Long.MAX_VALUE)).isTrue();
    }

    ModelClient client = server.client(user).onLine(lines).connect().awaitFirstSync();

    assertThat(lines.toString().contains("secret")).isFalse();
    assertThat(client.rows("todos")).hasSize(3000);
    assertThat(sent("PUT")).hasSize(3000);
  }

  @Test
  void aDeviceThatWasAwayGetsOnlyTheLastVersionsAndLosesWhatLeft() {
    RIG.commit(
        "INSERT INTO todos VALUES ('1', '%1$s', 'first'), ('2', '%1$s', 'first')".formatted(user));
    ModelClient client = server.synced(user);
    client.close();
    RIG.commit("UPDATE todos SET body = 'passing'");
    RIG.commit("UPDATE todos SET body = 'last' WHERE id = '1'");
    RIG.commit("DELETE FROM todos WHERE id = '2'");

    assertSees(client.onLine(lines).connect(), "todos", "last");

    assertThat(lines.toString()).doesNotContain("passing");
  }

  @Test
  void aConnectedDeviceIsNotSentAVersionThatLastedOnlyWithinATransaction() {
    ModelClient client = server.client(user).onLine(lines).connect().awaitFirstSync();

    RIG.commit(
        "INSERT INTO todos VALUES ('1', '%s', 'passing'); UPDATE todos SET body = 'last'"
            .formatted(user));

    assertSees(client, "todos", "last");
    assertThat(lines.toString()).doesNotContain("passing");
  }

  @Test
  void aVersionThatIsReplacedOnlyAfterTheCheckpointIsStillSent() {
    RIG.commit(
        "INSERT INTO todos VALUES ('1', '%1$s', 'first'), ('2', '%1$s', 'first')".formatted(user));
    RIG.commit("UPDATE todos SET body = 'second' WHERE id = '2'");
    server.hooks.before("chunks", Hooks.at(1, () -> RIG.commit("UPDATE todos SET body = 'last'")));

    assertSees(server.client(user).onLine(lines).connect(), "todos", "last", "last");

    assertThat(sent("PUT"))
        .map(put -> put.get("data").asString().replaceAll(".*:\"|\"}", ""))
        .containsExactly("first", "second", "last", "last");
  }

  /**
   * It may have been sent a MOVE for a version that is still current at this process's checkpoint.
   */
  @Test
  void aDeviceThatResumesIsNotTakenToTheOlderCheckpointOfAProcessThatLags() {
    RIG.commit("INSERT INTO todos VALUES ('1', '%s', 'first')".formatted(user));
    ModelClient client = server.synced(user);
    client.close();
    server.hooks.before("committed", Hooks.CRASH);
    RIG.commit("UPDATE todos SET body = 'last'");

    assertSees(client.onLine(lines).connect(), "todos", "last");

    assertThat(lines.kinds()).doesNotContain("checkpoint_diff");
  }

  private List<JsonNode> sent(String kind) {
    return lines.all("data").stream()
        .flatMap(line -> line.get("data").valueStream())
        .filter(operation -> operation.get("op").asString().equals(kind))
        .toList();
  }
}

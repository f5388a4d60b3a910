package dev.sluice.sync;

import static dev.sluice.sync.SyncRig.assertSees;
import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.replication.ManualCompaction;
import dev.sluice.store.postgres.PostgresStore;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.ModelClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What clients are sent as the source changes. Every client checks order and checksums too. */
class StreamTest {
  private static final String COMPLETE = "checkpoint_complete";
  private static final String PARTIAL = "partial_checkpoint_complete";

  @AutoClose private static final SyncRig RIG = new SyncRig().deploy(SyncRig.CONFIG);

  @AutoClose private SyncServer server;
  private final Transcript lines = new Transcript();

  @BeforeEach
  void startEmpty() {
    RIG.commit("TRUNCATE notes, todos, members, salaries, auditors");
    server = RIG.serve();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void sendsPrioritiesInOrderAndThenOnlyWhatChanged(boolean bson) {
    String user = "order " + bson;
    RIG.commit(
        """
        INSERT INTO notes VALUES ('n', '%1$s', E'"é" \\\\ \\n 🙂');
        INSERT INTO members VALUES ('%1$s', '%1$s'), ('%1$s', 'empty');
        INSERT INTO todos VALUES ('t', '%1$s', 'milk')
        """
            .formatted(user));
    ModelClient client = server.client(user).bson(bson).onLine(lines).connect().awaitFirstSync();

    assertThat(lines.kinds()).containsExactly("checkpoint", "data", PARTIAL, "data", COMPLETE);
    assertThat(client.values("notes", "body")).containsExactly("\"é\" \\ \n 🙂");
    JsonNode checkpoint = lines.all("checkpoint").getFirst();
    assertThat(checkpoint.get("buckets").valueStream().map(StreamTest::summary))
        .containsExactlyInAnyOrder(
            "1 1 [{\"default\":0}]", "1 3 [{\"default\":1}]", "0 3 [{\"default\":1}]");
    assertThat(checkpoint.at("/streams/0"))
        .hasToString("{\"name\":\"notes\",\"is_default\":true,\"errors\":[]}");

    lines.clear();
    RIG.commit("INSERT INTO notes VALUES ('other', 'someone else', '')");
    RIG.commit("DELETE FROM todos");
    assertSees(client, "todos");
    assertThat(lines.kinds()).containsExactly("checkpoint_diff", "data", COMPLETE);
    assertThat(lines.all("checkpoint_diff").getFirst().get("updated_buckets").valueStream())
        .map(StreamTest::summary)
        .containsExactly("2 3 [{\"default\":1}]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void resumesFromAnyLineWithoutRepeats(boolean bson) {
    String list = "resumed " + bson;
    RIG.commit(
        """
        INSERT INTO members VALUES ('ann', '%1$s');
        INSERT INTO todos SELECT n, '%1$s', repeat('x', 300) FROM generate_series(1, 3000) n
        """
            .formatted(list));
    var read = new Transcript();
    ModelClient client = server.client("ann").bson(bson);
    // Hangs up after each data line, which mostly leaves it inside a chunk.
    client.onLine(
        read.andThen(line -> {
          if (line.has("data") || line.has(COMPLETE)) {
            Thread.currentThread().interrupt();
          }
        }));
    while (client.checkpoints() == 0) {
      client.connect();
      eventually().until(() -> !client.isConnected());
    }

    assertThat(client.rows("todos")).hasSize(3000);
    List<JsonNode> data =
        read.all("data").stream()
            .filter(line -> line.get("bucket").asString().contains(list))
            .toList();
    assertThat(data).hasSizeGreaterThan(3);
    for (int i = 0; i < data.size(); i++) {
      assertThat(data.get(i).get("has_more").booleanValue()).isEqualTo(i < data.size() - 1);
      assertThat(data.get(i).get("after").asString())
          .isEqualTo(i == 0 ? "0" : data.get(i - 1).get("next_after").asString());
    }

    long before = client.operations();
    RIG.commit("UPDATE todos SET body = 'offline' WHERE id = '1'");
    client.onLine(lines).connect();
    eventually().until(() -> client.checkpoints() == 2);
    assertThat(client.operations() - before).isOne();
  }

  @Test
  void accessComesAndGoesAndARegainedBucketStartsOver() {
    RIG.commit("INSERT INTO todos VALUES ('1', 'regained', 'early')");
    ModelClient client = server.synced("ann");
    RIG.commit("INSERT INTO members VALUES ('ann', 'regained')");
    assertSees(client, "todos", "early");

    client.close();
    client.connect();
    eventually().until(() -> client.checkpoints() == 3);
    RIG.commit("DELETE FROM members");
    assertSees(client, "todos");
    RIG.commit("INSERT INTO todos VALUES ('2', 'regained', 'late')");
    RIG.commit("INSERT INTO members VALUES ('ann', 'regained')");
    assertSees(client, "todos", "early", "late");
  }

  @Test
  void aTransactionThatRevokesAndWritesLeaksNothing() {
    RIG.commit(
        "INSERT INTO members VALUES ('ann', 'l'); INSERT INTO todos VALUES ('1', 'l', 'open')");
    ModelClient client = server.client("ann").onLine(lines).connect();
    assertSees(client, "todos", "open");

    RIG.commit("UPDATE todos SET body = 'secret'; DELETE FROM members");

    assertSees(client, "todos");
    assertThat(lines.toString()).doesNotContain("secret");
  }

  @Test
  void aRevocationWhileConnectingIsNeitherMissedNorMixedWithNewerData() {
    RIG.commit(
        "INSERT INTO members VALUES ('ann', 'race'); INSERT INTO todos VALUES ('1', 'race', 'open')");
    server.hooks.after(
        "lookups",
        Hooks.at(1, () -> RIG.commit("UPDATE todos SET body = 'secret'; DELETE FROM members")));
    List<Integer> counts = new CopyOnWriteArrayList<>();

    server
        .client("ann")
        .onLine(lines)
        .onCheckpoint(held -> counts.add(held.rows("todos").size()))
        .connect();

    eventually().untilAsserted(() -> assertThat(counts).containsExactly(1, 0));
    assertThat(lines.toString()).doesNotContain("secret");
  }

  @Test
  void aGateThatPartitionsNothingGivesNothingThenEverythingThenNothing() {
    RIG.commit("INSERT INTO salaries VALUES ('1', 'high'); INSERT INTO auditors VALUES ('bob')");
    ModelClient client = server.client("ann").onLine(lines).connect().awaitFirstSync();
    assertThat(lines.toString()).doesNotContain("high");

    RIG.commit("INSERT INTO auditors VALUES ('ann')");
    assertSees(client, "salaries", "high");
    RIG.commit("DELETE FROM auditors WHERE id = 'ann'");
    assertSees(client, "salaries");
  }

  @Test
  void truncateRemovesRowsAndTheAccessThatTheyGave() {
    RIG.commit(
        """
        INSERT INTO members VALUES ('ann', 'a'), ('ann', 'b');
        INSERT INTO todos VALUES ('1', 'a', 'old'), ('2', 'b', 'old')
        """);
    ModelClient client = server.synced("ann");

    RIG.commit("TRUNCATE todos; INSERT INTO todos VALUES ('3', 'a', 'in a'), ('4', 'b', 'in b')");
    assertSees(client, "todos", "in a", "in b");
    RIG.commit("TRUNCATE members; INSERT INTO members VALUES ('ann', 'b')");
    assertSees(client, "todos", "in b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void listsSubscriptionsWithTheirPrioritiesAndErrors(boolean bson) {
    String id = "wanted " + bson;
    RIG.commit("INSERT INTO notes VALUES ('%s', 'bob', 'hello')".formatted(id));
    ModelClient client =
        server
            .client("ann")
            .bson(bson)
            .request(
                """
                {"parameters": {"ids": "not JSON"}, "streams": {"include_defaults": false, "subscriptions": [
                  {"stream": "unknown", "parameters": null, "override_priority": null},
                  {"stream": "note", "parameters": {"id": "%1$s"}, "override_priority": 0},
                  {"stream": "note", "parameters": {"id": "%1$s"}, "override_priority": 2},
                  {"stream": "note", "parameters": {"id": "none"}},
                  {"stream": "picked"}]}}
                """
                    .formatted(id))
            .onLine(lines)
            .connect()
            .awaitFirstSync();

    assertThat(client.values("notes", "body")).containsExactly("hello");
    assertThat(lines.kinds()).containsExactly("checkpoint", "data", PARTIAL, COMPLETE);
    JsonNode checkpoint = lines.all("checkpoint").getFirst();
    assertThat(checkpoint.get("buckets").valueStream().map(StreamTest::summary))
        .containsExactly("1 0 [{\"sub\":1},{\"sub\":2}]", "0 3 [{\"sub\":3}]");
    assertThat(checkpoint.get("streams").findValuesAsString("name"))
        .containsExactly("note", "picked");
    assertThat(checkpoint.at("/streams/1/errors/0/subscription").intValue()).isEqualTo(4);
  }

  @Test
  void aWriteCostsNoReadOfTheStoreAndConcernsNoIdleClient() {
    RIG.commit(
        """
        INSERT INTO members SELECT 'ann', 'many' || n FROM generate_series(1, 2000) n;
        INSERT INTO todos VALUES ('1', 'many7', 'before')
        """);
    List<ModelClient> idle =
        IntStream.range(0, 50).mapToObj(n -> server.client("idle" + n).connect()).toList();
    idle.forEach(ModelClient::awaitFirstSync);
    int idleReads = server.reads();
    ModelClient client = server.client("ann").onLine(lines).connect().awaitFirstSync();
    int reads = server.reads();
    assertThat(reads - idleReads).as("reads for a first sync of 2000 buckets").isLessThan(6);

    RIG.commit("UPDATE todos SET body = 'after'");

    assertSees(client, "todos", "after");
    assertThat(server.reads()).isEqualTo(reads);
    assertThat(lines.all("checkpoint_diff").getFirst().get("updated_buckets").size()).isOne();
    assertThat(idle).allMatch(other -> other.checkpoints() == 1);
  }

  @Test
  void clientsOfOneBucketShareItsReads() {
    RIG.commit("INSERT INTO notes VALUES ('1', 'sharer', 'once')");
    // The first read of each kind is still running when the others need it.
    server.hooks.before(
        "headers", () -> eventually().until(() -> server.service.openStreams() == 10));

    List<ModelClient> clients =
        IntStream.range(0, 10).mapToObj(_ -> server.client("sharer").connect()).toList();

    clients.forEach(client -> assertSees(client, "notes", "once"));
    assertThat(server.hooks.calls("headers")).isOne();
    assertThat(server.hooks.calls("chunks")).isOne();
  }

  @Test
  void aSlowClientHoldsUpNobodyAndGetsUrgentNewsFirst() {
    RIG.commit(
        """
        INSERT INTO members VALUES ('slow', 'long');
        INSERT INTO todos SELECT n, 'long', repeat('x', 10000) FROM generate_series(1, 4000) n
        """);
    var reading = new Phaser(1);
    ModelClient slow =
        server
            .client("slow")
            .bson(true)
            .onLine(lines.andThen(_ -> reading.awaitAdvance(0)))
            .connect();
    eventually().until(() -> !lines.kinds().isEmpty());

    ModelClient other = server.synced("quick");
    for (int i = 0; i < 5; i++) {
      RIG.commit(
          "INSERT INTO notes VALUES ('s%1$d', 'slow', ''), ('q%1$d', 'quick', '')".formatted(i));
    }
    assertSees(other, "notes", "", "", "", "", "");
    int pagesWhileStalled = server.hooks.calls("chunks");
    reading.arrive();
    slow.awaitFirstSync();

    assertThat(pagesWhileStalled).isLessThan(server.hooks.calls("chunks") / 2);
    assertThat(slow.rows("notes")).hasSize(5);
    assertThat(slow.operations()).isEqualTo(4005);
    assertThat(lines.kinds())
        .containsSubsequence(PARTIAL, "data", "checkpoint_diff", "data", PARTIAL, "data", COMPLETE)
        .containsOnlyOnce(COMPLETE);
  }

  @Test
  void aReaderBehindTheHorizonStartsAgain() {
    RIG.commit("INSERT INTO members VALUES ('ann', 'pruned')");
    server.hooks.before(
        "lookups",
        Hooks.at(
            1,
            () -> {
              RIG.commit("INSERT INTO todos VALUES ('1', 'pruned', 'newer')");
              RIG.storage.execute(
                  "UPDATE sluice.horizon SET op = " + RIG.store.progress().checkpoint().op());
            }));

    ModelClient client = server.synced("ann");

    assertThat(client.values("todos", "body")).containsExactly("newer");
    assertThat(client.checkpoints()).isOne();
  }

  @Test
  void compactionShortensANewDownloadAndLeavesAConnectedClientRight() {
    RIG.commit("INSERT INTO notes VALUES ('1', 'compacted', 'first')");
    ModelClient connected = server.synced("compacted");
    RIG.commit("UPDATE notes SET body = 'second' WHERE id = '1'");
    RIG.commit("UPDATE notes SET body = 'third' WHERE id = '1'");
    assertSees(connected, "notes", "third");

    new ManualCompaction(RIG.store).compactAll();

    ModelClient fresh = server.client("compacted").bson(true).onLine(lines).connect();
    assertSees(fresh, "notes", "third");
    assertThat(lines.toString()).contains("CLEAR").doesNotContain("first").doesNotContain("second");
    RIG.commit("UPDATE notes SET body = 'fourth' WHERE id = '1'");
    assertSees(connected, "notes", "fourth");
    assertSees(fresh, "notes", "fourth");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDownloadOvertakenByAnUnannouncedCompactionCompletesWithEveryRow(boolean rowChanges) {
    String user = "overtaken " + rowChanges;
    RIG.commit("INSERT INTO notes VALUES ('1', '%s', 'first')".formatted(user));
    RIG.commit("UPDATE notes SET body = 'second' WHERE id = '1'");
    server.hooks.before("compacted", StreamTest::fail);
    server.hooks.before(
        "chunks",
        Hooks.at(
            1,
            () -> {
              if (rowChanges) {
                RIG.commit("UPDATE notes SET body = 'third' WHERE id = '1'");
              }
              new ManualCompaction(RIG.store).compactAll();
            }));

    ModelClient client = server.client(user).onLine(lines).connect().awaitFirstSync();

    assertThat(client.values("notes", "body")).containsExactly(rowChanges ? "third" : "second");
    assertThat(lines.kinds())
        .startsWith("checkpoint", "checkpoint_diff")
        .containsOnlyOnce(COMPLETE);
  }

  @Test
  void aFailedReadIsAnErrorThatIsNotRemembered() {
    server.hooks.before("headers", Hooks.at(1, StreamTest::fail));

    ModelClient client = server.client("ann").stayConnected().awaitFirstSync();

    assertThat(client.refusal().status()).isEqualTo(500);
    assertThat(client.refusal().body()).contains("PSYNC_S2001").doesNotContain("planted");
  }

  @Test
  void clientsOfThisAndOfAnotherProcessFollowRandomWrites() {
    var random = new Random(7);
    try (var otherStore = PostgresStore.open(RIG.storage::dataSource, 2, false);
        var other = new SyncServer(otherStore, SyncLimits.DEFAULT)) {
      List<ModelClient> clients = new ArrayList<>();
      for (int i = 0; i < 6; i++) {
        clients.add((i < 3 ? server : other).client("u" + i % 3).bson(i % 2 == 0).connect());
      }
      for (int step = 0; step < 200; step++) {
        RIG.app.execute(randomWrite(random) + ";" + randomWrite(random));
        if (step % 20 == 0) {
          ModelClient restless = clients.get(random.nextInt(clients.size()));
          restless.close();
          restless.connect();
        }
      }

      for (int i = 0; i < clients.size(); i++) {
        List<String> expected =
            RIG.app
                .jdbc()
                .sql(
                    "SELECT body FROM todos JOIN members USING (list) WHERE member = ? ORDER BY id")
                .param("u" + i % 3)
                .query(String.class)
                .list();
        assertSees(clients.get(i), "todos", expected.toArray(String[]::new));
      }
    }
  }

  private static void fail() {
    throw new IllegalStateException("A fault planted by the test.");
  }

  private static String randomWrite(Random random) {
    String statement =
        switch (random.nextInt(6)) {
          case 0 -> "INSERT INTO members VALUES ('u%1$d', 'r%2$d') ON CONFLICT DO NOTHING";
          case 1 -> "DELETE FROM members WHERE member = 'u%1$d' AND list = 'r%2$d'";
          case 2 -> "DELETE FROM todos WHERE id = '%3$d'";
          default ->
              "INSERT INTO todos VALUES (%3$d, 'r%2$d', %4$d) ON CONFLICT (id) DO UPDATE SET list = excluded.list, body = excluded.body";
        };
    return statement.formatted(
        random.nextInt(3), random.nextInt(4), random.nextInt(10), random.nextInt());
  }

  private static String summary(JsonNode bucket) {
    return bucket.get("count") + " " + bucket.get("priority") + " " + bucket.get("subscriptions");
  }
}

package dev.sluice.sync;

import static dev.sluice.sync.SyncRig.assertSees;
import static dev.sluice.testing.SluiceProcess.eventually;
import static dev.sluice.testing.SluiceProcess.signedToken;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.replication.ManualCompaction;
import dev.sluice.store.LogStore;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.ModelClient;
import dev.sluice.testing.StalledClient;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Downloads of many pages, while other things happen or memory is short. */
class DownloadTest {
  private static final String COMPLETE = "checkpoint_complete";
  private static final String PARTIAL = "partial_checkpoint_complete";

  @AutoClose private static final SyncRig RIG = new SyncRig().deploy(SyncRig.CONFIG);
  private static final AtomicInteger USERS = new AtomicInteger();

  private final ClientMemory memory = ClientMemory.ofHeap(64 << 20);

  @AutoClose
  private final SyncServer server = new SyncServer(RIG.store, SyncLimits.DEFAULT, memory);

  private final Transcript lines = new Transcript();
  private final String user = "user" + USERS.incrementAndGet();

  @BeforeEach
  void startEmpty() {
    RIG.commit("TRUNCATE notes, todos, members");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void linesAreTrueOfEachBucketWhereverAPageEnds(boolean memoryIsTaken) {
    addList("a", 3, 10);
    addList("b", 3000, 900);
    addList("c", 3, 10);
    addList("d", 3, 300_000);
    if (memoryIsTaken) {
      takeAll(memory.pages());
    }

    ModelClient client = server.client(user).onLine(lines).connect().awaitFirstSync();

    assertThat(client.operations()).isEqualTo(3009);
    Map<String, JsonNode> last = new HashMap<>();
    for (JsonNode line : lines.all("data")) {
      JsonNode before = last.put(line.get("bucket").asString(), line);
      assertThat(before == null || before.get("has_more").booleanValue()).isTrue();
      assertThat(line.get("after").asString())
          .isEqualTo(before == null ? "0" : before.get("next_after").asString());
    }
    assertThat(last.values()).hasSize(4).noneMatch(line -> line.get("has_more").booleanValue());
    assertThat(lines.all("data").size() > 100).as("lines are small").isEqualTo(memoryIsTaken);
  }

  @Test
  void onlyARowLargerThanTheBufferWaitsForMemory() {
    addList("a", 2, 300_000);
    RIG.commit("INSERT INTO notes VALUES ('1', '" + user + "', ''), ('2', 'other', 'small')");
    MemoryBudget.Share taken = takeAll(memory.largeRows());
    ModelClient client = server.client(user).onLine(lines).connect();
    eventually().until(() -> lines.kinds().contains(PARTIAL));

    assertSees(server.synced("other"), "notes", "small");
    assertThat(client.operations()).isOne();
    taken.close();

    assertThat(client.awaitFirstSync().rows("todos")).hasSize(2);
    eventually().until(() -> memory.largeRows().share().tryGrowTo(Long.MAX_VALUE));
    eventually().until(() -> memory.pages().share().tryGrowTo(Long.MAX_VALUE));
  }

  @Test
  void largeRequestsAreRefusedOnlyWhileOthersHoldTheMemory() throws IOException {
    String token = signedToken(user, Map.of());
    String large = " ".repeat(40_000);
    try (MemoryBudget.Share _ = takeAll(memory.requests());
        var refused = new StalledClient(server.url(), token, large.length(), large)) {
      assertThat(refused.status()).isEqualTo(429);
      server.synced(user);
    }

    new StalledClient(server.url(), token, 2 * large.length(), large).close();
    try (var admitted = new StalledClient(server.url(), token, large.length(), large)) {
      assertThat(admitted.status()).isEqualTo(200);
    }
    eventually().until(() -> memory.requests().share().tryGrowTo(Long.MAX_VALUE));
  }

  @Test
  void aPriorityRaisedByTheClientCompletesOnlyAfterAllOfItsData() {
    addList("a", 3000, 900);
    RIG.commit("INSERT INTO notes VALUES ('1', '" + user + "', '')");

    server
        .client(user)
        .request(
            "{\"streams\":{\"subscriptions\":[{\"stream\":\"todos\",\"override_priority\":0}]}}")
        .onLine(lines)
        .connect()
        .awaitFirstSync();

    assertThat(lines.kinds()).containsOnlyOnce(PARTIAL).endsWith("data", PARTIAL, "data", COMPLETE);
    assertThat(lines.all(PARTIAL).getFirst().get("priority").intValue()).isZero();
    assertThat(lines.all("data").getLast().get("bucket").asString()).contains("notes");
  }

  @Test
  void otherUsersWritesDoNotInterruptADownload() {
    addList("a", 3000, 1500);
    server.synced("busy");
    server.hooks.before(
        "chunks", () -> RIG.commit("INSERT INTO notes VALUES (gen_random_uuid(), 'busy', '')"));

    ModelClient client = server.client(user).onLine(lines).connect().awaitFirstSync();

    assertThat(server.hooks.calls("chunks")).isGreaterThan(2);
    assertThat(client.rows("todos")).hasSize(3000);
    assertThat(lines.kinds()).doesNotContain("checkpoint_diff");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 5})
  void noPartOfACheckpointIsCompletedOnceCompactionHasTakenItsRows(int page) {
    addList("a", 3000, 900);
    RIG.commit(
        "INSERT INTO notes SELECT n, '%s', repeat('x', 900) FROM generate_series(1, 3000) n"
            .formatted(user));
    server.hooks.before(
        "chunks",
        Hooks.at(
            page,
            () -> {
              RIG.commit("UPDATE notes SET body = 'new'; UPDATE todos SET body = 'new'");
              new ManualCompaction(RIG.store).compactAll();
            }));
    var notes = new HashSet<String>();

    ModelClient client =
        server
            .client(user)
            .onLine(
                lines.andThen(line -> {
                  for (JsonNode op : line.at("/data/data")) {
                    if (op.path("object_type").asString("").equals("notes")) {
                      notes.add(op.get("object_id").asString());
                    }
                  }
                  assertThat(!line.has(PARTIAL) || notes.size() == 3000).isTrue();
                }))
            .connect()
            .awaitFirstSync();

    assertThat(lines.kinds()).contains("checkpoint_diff").containsOnlyOnce(COMPLETE);
    for (String table : List.of("notes", "todos")) {
      assertThat(client.values(table, "body")).hasSize(3000).containsOnly("new");
    }
  }

  @Test
  void compactionOfLongLogsDuringWritesKeepsChecksumsAndLiveRows() {
    addList("a", 2000, 5);
    addList("b", 2000, 5);
    ModelClient connected = server.synced(user);
    for (int i = 0; i < 4; i++) {
      RIG.commit("UPDATE todos SET body = '" + i + "' WHERE id NOT LIKE '%00'");
    }
    // Writes land between reading a log and replacing it, and between two replacements.
    Runnable write =
        () -> RIG.commit("UPDATE todos SET body = gen_random_uuid() WHERE id LIKE '%7'");
    var hooks = new Hooks();
    hooks.before("replaceChunks", Hooks.at(1, write));
    hooks.after("replaceChunks", Hooks.at(1, write));
    new ManualCompaction(hooks.wrap(LogStore.class, RIG.store)).compactAll();
    assertThat(hooks.calls("replaceChunks")).isGreaterThan(1);

    String[] expected =
        RIG.app
            .jdbc()
            .sql("SELECT body FROM todos ORDER BY id COLLATE \"C\"")
            .query(String.class)
            .list()
            .toArray(String[]::new);
    assertSees(connected, "todos", expected);
    assertSees(server.client(user).onLine(lines).connect(), "todos", expected);
    assertThat(lines.toString()).contains("MOVE");
  }

  @Test
  void metersCountStreamsOperationsAndBytes() {
    addList("a", 300, 900);
    var registry = new SimpleMeterRegistry();
    Metrics.addRegistry(registry);
    try {
      long before = SyncMetrics.OPERATIONS.sum();
      server.synced(user);

      Gauge streams = registry.get("powersync.concurrent.connections").gauge();
      eventually().until(() -> streams.value() == 1);
      assertThat(registry.get("powersync.operations.synced").functionCounter().count())
          .isEqualTo((double) before + 300);
      assertThat(registry.get("powersync.data.sent.bytes").counter().count())
          .isGreaterThan(300 * 900)
          .isEqualTo(registry.get("powersync.data.synced.bytes").counter().count());
    } finally {
      Metrics.removeRegistry(registry);
    }
  }

  private void addList(String name, int rows, int bytes) {
    RIG.commit(
        """
        INSERT INTO members VALUES ('%1$s', '%1$s%2$s');
        INSERT INTO todos SELECT '%2$s' || n, '%1$s%2$s', repeat('x', %4$d) FROM generate_series(1, %3$d) n
        """
            .formatted(user, name, rows, bytes));
  }

  private static MemoryBudget.Share takeAll(MemoryBudget budget) {
    MemoryBudget.Share share = budget.share();
    assertThat(share.tryGrowTo(Long.MAX_VALUE)).isTrue();
    return share;
  }
}

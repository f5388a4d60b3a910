package dev.sluice.sync;

import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.replication.Deployments;
import dev.sluice.replication.Replicator;
import dev.sluice.source.Problem;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.source.postgres.PostgresSource;
import dev.sluice.store.Store;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.ModelClient;
import dev.sluice.testing.StoreKind;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import dev.sluice.testing.TestStorage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What clients get when the store goes back to a state in which bob was still a member. */
class RewindTest {
  private static final Device PHONE = new Device("ann", "phone");

  private final TestDatabase app = TestPostgres.shared().newDatabase();
  private final PostgresSource source = new PostgresSource(app::dataSource, 4);
  private final List<Node> nodes = new ArrayList<>();
  private TestStorage storage;
  private Runnable restore;

  /** A process of any role, up to its first look at the source. */
  private final class Node implements AutoCloseable {
    final Hooks hooks = new Hooks();
    final Store store = storage.open();
    final Deployments deployments = new Deployments(store, store);
    final Replicator replicator =
        new Replicator(hooks.wrap(Source.class, source), store, deployments, "rewind_");
    SyncServer server;

    Node serving() {
      nodes.add(this);
      replicator.guard().awaitFirstCheck();
      server = new SyncServer(store, replicator.guard());
      return this;
    }

    Node leading() {
      replicator.start();
      return this;
    }

    void deploy(String columns) {
      String yaml =
          """
          config:
            edition: 3
          streams:
            todos:
              auto_subscribe: true
              query: SELECT %s FROM todos WHERE auth.user_id() IN (SELECT id FROM members)
          """
              .formatted(columns);
      deployments.deploy(yaml, PlanCompiler.compile(yaml, "public").plan());
      eventually().until(() -> deployments.next().isEmpty());
    }

    @Override
    public void close() {
      nodes.remove(this);
      replicator.close();
      server.close();
      store.close();
    }
  }

  /** Returns the leader, with the slot confirmed past the backup. */
  private Node backUpAndMoveOn(StoreKind kind) {
    storage = kind.newStorage();
    app.execute(
        """
        CREATE TABLE members (id text PRIMARY KEY); INSERT INTO members VALUES ('ann'), ('bob');
        CREATE TABLE todos (id int PRIMARY KEY, body text); INSERT INTO todos VALUES (1, 'shared');
        CREATE PUBLICATION powersync FOR ALL TABLES
        """);
    Node leader = new Node().serving().leading();
    leader.deploy("id, body");
    restore = storage.backUp();
    app.execute("DELETE FROM members WHERE id = 'bob'; INSERT INTO todos VALUES (2, 'secret')");
    long position = source.mark();
    leader.deploy("id, body, 1 AS version");
    eventually().until(() -> source.identify(leader.replicator.slot()).slotPosition() >= position);
    return leader;
  }

  @AfterEach
  void close() {
    List.copyOf(nodes).forEach(Node::close);
    source.close();
    app.close();
    storage.close();
  }

  @ParameterizedTest
  @EnumSource(StoreKind.class)
  void runningProcessesServeNothingUntilTheStoreIsLevel(StoreKind kind) {
    Node leader = backUpAndMoveOn(kind);
    Node api = new Node().serving();
    List<Integer> rowCounts = new CopyOnWriteArrayList<>();
    ModelClient ann =
        api.server
            .client("ann")
            .request("{\"client_id\":\"phone\"}")
            .or(leader.server.url())
            .onCheckpoint(device -> rowCounts.add(device.rows("todos").size()))
            .stayConnected()
            .awaitFirstSync();
    ModelClient bob = api.server.client("bob").or(leader.server.url()).stayConnected();
    long awaited = api.server.service.withDesk(desk -> desk.next(PHONE));
    leader.hooks.before("createSlot", RewindTest::outage);

    restore.run();

    eventually().until(() -> leader.hooks.calls("createSlot") > 1 && ann.refusal() != null);
    assertServesNothing(api);
    assertServesNothing(leader);
    app.execute("INSERT INTO todos VALUES (3, 'later')");
    leader.hooks.clear();
    eventually()
        .untilAsserted(() ->
            assertThat(ann.values("todos", "body")).containsExactly("shared", "secret", "later"));
    assertThat(ann.rows("todos")).as("the rules went back").noneMatch(row -> row.has("version"));
    assertThat(rowCounts).isSorted();
    long confirmed = ann.writeCheckpoint();
    assertThat(confirmed).isGreaterThanOrEqualTo(awaited);
    eventually().ignoreExceptions().until(() -> api.server.service.reader() != null);
    assertThat(api.server.service.withDesk(desk -> desk.next(PHONE))).isGreaterThan(confirmed);
    eventually().until(() -> api.replicator.status().isHealthy());
    assertThat(bob.awaitFirstSync().operations()).isZero();
  }

  @ParameterizedTest
  @EnumSource(StoreKind.class)
  void aProcessThatStartsOnARestoredStoreKnowsAndTellsLaterOnes(StoreKind kind) {
    backUpAndMoveOn(kind).close();
    restore.run();

    try (Node api = new Node().serving()) {
      assertServesNothing(api);
    }

    var withoutSource = new Node();
    withoutSource.hooks.before("identify", RewindTest::outage);
    assertServesNothing(withoutSource.serving());
    ModelClient bob = withoutSource.server.client("bob").stayConnected();
    new Node().serving().leading();
    assertThat(bob.awaitFirstSync().operations()).isZero();
  }

  @Test
  void aBackupFromBeforeTheFirstCommitIsARewindToo() {
    storage = StoreKind.POSTGRES.newStorage();
    Node first = new Node().serving();
    first.close();
    source.createSlot(first.replicator.slot());

    assertServesNothing(new Node().serving());
  }

  @Test
  void aDeviceThatIsAheadWaitsAloneUntilTheSourceCanBeAsked() {
    backUpAndMoveOn(StoreKind.POSTGRES).close();
    restore.run();
    var api = new Node();
    api.hooks.before("identify", RewindTest::outage);
    String bucket = api.serving().store.installationId() + ".999#lost[]";
    ModelClient ann = api.server.client("ann").holding(bucket, 1000, "todos").stayConnected();

    eventually().until(() -> ann.refusal() != null);
    assertThat(ann.refusal().body()).contains("503", "newer data");
    assertThat(api.server.synced("cat").checkpoints()).isPositive();
    api.hooks.clear();
    eventually().until(() -> api.store.rewoundAt() != 0);
    assertThat(ann.checkpoints()).isZero();
  }

  @Test
  void neitherAClientsWordNorALostSlotStopsServing() {
    Node leader = backUpAndMoveOn(StoreKind.POSTGRES);
    String bucket = leader.store.installationId() + ".999#gone[]";
    leader
        .server
        .client("ann")
        .holding(bucket, Long.MAX_VALUE, "todos")
        .stayConnected()
        .awaitFirstSync();
    leader.close();
    eventually().ignoreExceptions().until(() -> source.dropSlot(leader.replicator.slot()));

    var next = new Node();
    next.hooks.before("createSlot", RewindTest::outage);
    next.serving().leading();
    eventually().until(() -> next.hooks.calls("createSlot") > 0);

    assertThat(next.server.synced("ann").rows("todos")).hasSize(2);
    assertThat(next.store.rewoundAt()).isZero();
  }

  private static void outage() {
    throw new SourceException("An outage planted by the test.", null);
  }

  private static void assertServesNothing(Node node) {
    ModelClient bob = node.server.client("bob").connect();
    eventually().until(() -> bob.refusal() != null || bob.checkpoints() > 0);
    assertThat(bob.checkpoints()).isZero();
    assertThat(bob.refusal().body()).contains("503", "gone back");
    assertThatThrownBy(() -> node.server.service.withDesk(desk -> desk.next(PHONE)))
        .hasMessageContaining("gone back");
    assertThatThrownBy(node.server.service::reader).hasMessageContaining("gone back");
    assertThat(node.replicator.status().problems())
        .filteredOn(Problem::fatal)
        .anyMatch(problem -> problem.message().contains("Nothing is served"));
  }
}

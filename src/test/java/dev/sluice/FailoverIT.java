package dev.sluice;

import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import dev.sluice.testing.ModelDevice;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.web.client.RestClient;

/**
 * Two API processes and two replicators under writes. It is one story, because starting processes
 * takes most of the time.
 */
class FailoverIT {
  private static final String CONFIG =
      """
      config:
        edition: 3
      streams:
        ledger:
          auto_subscribe: true
          queries:
            - SELECT * FROM totals
            - SELECT %s FROM entries
      """;

  private static final String ADD_ENTRY =
      """
      WITH counted AS (UPDATE totals SET entries = entries + 1 RETURNING entries)
      INSERT INTO entries SELECT entries FROM counted
      """;

  private static final String LEASE = "SELECT token FROM sluice.lease";
  private static final String CHECKPOINT = "SELECT checkpoint_op FROM sluice.progress";

  /** The API processes have a storage login of their own, so that they alone can be cut off. */
  private static final String API_LOGIN = "failover_api";

  private record Replicator(SluiceProcess process, int metricsPort) {
    boolean leads() {
      String url = "http://127.0.0.1:" + metricsPort + "/metrics";
      String metrics = RestClient.create().get().uri(url).retrieve().body(String.class);
      assertThat(metrics).contains("\nsluice_replication_leader ");
      return metrics.contains("\nsluice_replication_leader 1");
    }
  }

  @AutoClose private final TestDatabase source = TestPostgres.shared().newDatabase();
  @AutoClose private final TestDatabase store = TestPostgres.shared().newDatabase();
  private final List<SluiceProcess> apis = new ArrayList<>();
  private final List<Replicator> replicators = new ArrayList<>();
  private final List<ModelClient> clients = new ArrayList<>();
  private final AtomicBoolean isWriting = new AtomicBoolean(true);

  @Test
  void noFailureOfOneProcessLosesAChange() throws SQLException {
    source.execute(
        """
        CREATE TABLE totals (id int PRIMARY KEY, entries int); INSERT INTO totals VALUES (1, 0);
        CREATE TABLE entries (id int PRIMARY KEY, note text DEFAULT 'noted');
        CREATE PUBLICATION powersync FOR ALL TABLES
        """);
    var writes = CompletableFuture.runAsync(this::write, Thread.ofPlatform()::start);
    startProcesses();

    aDeployToOneProcessReachesAll();
    theStandbyTakesOverFromAKilledLeader();
    aFrozenLeaderIsReplacedAndWritesNothingWhenItWakes();
    restartEachInTurn();
    isWriting.set(false);
    writes.join();
    apiProcessesCatchUpAfterLosingStorage();

    try (var newcomer = ModelClient.of(apis.getFirst(), "newcomer").connect().awaitFirstSync()) {
      assertThat(newcomer.rows("entries")).hasSize(total());
    }
    String logs = replicators.getFirst().process().log() + replicators.getLast().process().log();
    assertThat(logs)
        .as("every leader took the slot at its first try, and went on from there")
        .doesNotContain("is active for PID", "Reading all tables again");
  }

  @AfterEach
  void stopEverything() {
    isWriting.set(false);
    apis.forEach(SluiceProcess::close);
    replicators.forEach(replicator -> replicator.process().close());
    clients.forEach(ModelClient::close);
  }

  private void startProcesses() {
    store.execute("CREATE ROLE " + API_LOGIN + " SUPERUSER LOGIN PASSWORD 'api'");
    String apiStore = store.uri().replaceFirst("//.*@", "//" + API_LOGIN + ":api@");
    for (int i = 0; i < 2; i++) {
      int port = TestPostgres.freePort();
      String settings =
          """
          healthcheck: { probes: { use_http: true } }
          telemetry: { prometheus_port: %d }
          """
              .formatted(port);
      var sync = SluiceProcess.configure(source.uri(), store.uri(), settings).with("-r=sync");
      replicators.add(new Replicator(sync, port));
      apis.add(SluiceProcess.configure(source.uri(), apiStore, "").with("-r=api"));
    }
    // All at once on empty storage, as at a first installation.
    var all = new ArrayList<>(apis);
    replicators.forEach(replicator -> all.add(replicator.process()));
    all.forEach(SluiceProcess::launch);
    all.forEach(SluiceProcess::awaitStart);
  }

  private void aDeployToOneProcessReachesAll() {
    SluiceProcess first = apis.getFirst();
    SluiceProcess second = apis.getLast();
    String version = first.deploy(CONFIG.formatted("id"));
    apis.forEach(api -> api.awaitActive(version));
    clients.add(ModelClient.of(first, "ann").or(second));
    clients.add(ModelClient.of(second, "bob").or(first).bson(true));
    clients.forEach(client -> client.onCheckpoint(FailoverIT::assertWhole).stayConnected());
    awaitNewChanges();

    second.deploy(CONFIG.formatted("id, note"));
    for (ModelClient client : clients) {
      eventually().until(() -> client.rows("entries").stream().allMatch(row -> row.has("note")));
    }
  }

  private void theStandbyTakesOverFromAKilledLeader() {
    SluiceProcess killed = leader().process();
    killed.kill();
    awaitNewChanges();
    killed.start();
  }

  private void aFrozenLeaderIsReplacedAndWritesNothingWhenItWakes() throws SQLException {
    // A leader commits on one connection, which it opens anew for each lease.
    store.execute(
        """
        CREATE TABLE public.committers (lease bigint, connection int);
        CREATE FUNCTION public.note_committer() RETURNS trigger LANGUAGE plpgsql AS
          'BEGIN INSERT INTO public.committers VALUES (NEW.token, pg_backend_pid()); RETURN NULL; END';
        CREATE TRIGGER note_committer AFTER UPDATE OF sequence ON sluice.progress
          FOR EACH ROW EXECUTE FUNCTION public.note_committer()
        """);
    awaitNewChanges();
    Replicator frozen = leader();
    freezeWithACommitUnderWay(frozen.process());
    awaitNewChanges();
    frozen.process().signal("CONT");
    eventually().until(() -> !frozen.leads());
    awaitNewChanges();

    var committers = store.jdbc().sql("SELECT DISTINCT * FROM committers").query().listOfRows();
    assertThat(committers).hasSizeGreaterThan(1);
    assertThat(committers).extracting("lease").doesNotHaveDuplicates();
    assertThat(committers).extracting("connection").doesNotHaveDuplicates();
  }

  /** The commit is held up in storage until the standby has the lease. */
  private void freezeWithACommitUnderWay(SluiceProcess leader) throws SQLException {
    try (var connection = store.dataSource().getConnection();
        var statement = connection.createStatement()) {
      statement.execute("BEGIN; LOCK sluice.commits IN SHARE MODE");
      String waiting =
          "SELECT count(*) FROM pg_locks WHERE relation = 'sluice.commits'::regclass AND NOT granted";
      eventually().until(() -> stored(waiting) > 0);
      long lease = stored(LEASE);
      leader.signal("STOP");
      // Fills the leader's socket, which makes the source slow to let go of it.
      source.execute(
          "CREATE TABLE bulk AS SELECT repeat('x', 1000) FROM generate_series(1, 20000)");
      eventually().until(() -> stored(LEASE) > lease);
    }
  }

  private void restartEachInTurn() {
    var inTurn = new ArrayList<>(apis);
    inTurn.add(1, leader().process());
    for (SluiceProcess process : inTurn) {
      process.signal("TERM");
      process.awaitExit();
      awaitNewChanges();
      process.start();
    }
  }

  private void apiProcessesCatchUpAfterLosingStorage() {
    awaitNewChanges();
    // A reconnecting client, or a later commit, would hide a process that has gone deaf.
    clients.forEach(ModelClient::close);
    clients.clear();
    apis.forEach(api -> clients.add(ModelClient.of(api, "cat").connect().awaitFirstSync()));
    store.execute("ALTER ROLE " + API_LOGIN + " NOLOGIN");
    store.execute(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = '%s'"
            .formatted(API_LOGIN));

    long before = stored(CHECKPOINT);
    source.execute(ADD_ENTRY);
    eventually().until(() -> stored(CHECKPOINT) > before);
    replicators.forEach(replicator -> replicator.process().kill());
    assertThat(clients).allMatch(client -> client.rows("entries").size() == total() - 1);

    store.execute("ALTER ROLE " + API_LOGIN + " LOGIN");
    awaitEntries(total());
  }

  private Replicator leader() {
    return eventually()
        .until(
            () -> replicators.stream().filter(Replicator::leads).toList(), all -> all.size() == 1)
        .getFirst();
  }

  /** Waits until every client has a change made after this call. */
  private void awaitNewChanges() {
    source.execute(ADD_ENTRY);
    awaitEntries(total());
  }

  private void awaitEntries(int count) {
    for (ModelClient client : clients) {
      eventually().until(() -> client.rows("entries").size() >= count);
    }
  }

  private static void assertWhole(ModelDevice device) {
    assertThat(device.rows("entries").size())
        .isEqualTo(device.rows("totals").getFirst().get("entries").asInt());
  }

  private int total() {
    return source.jdbc().sql("SELECT entries FROM totals").query(Integer.class).single();
  }

  private long stored(String query) {
    return store.jdbc().sql(query).query(Long.class).single();
  }

  private void write() {
    try (var connection =
        new SingleConnectionDataSource(source.dataSource().getConnection(), true)) {
      var jdbc = new JdbcTemplate(connection);
      while (isWriting.get()) {
        jdbc.execute("SELECT pg_sleep(0.02); " + ADD_ENTRY);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}

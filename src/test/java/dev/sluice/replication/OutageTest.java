package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.sluice.source.ChangeStream;
import dev.sluice.source.StreamEvent;
import dev.sluice.testing.FaultProxy;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.Polls;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Links that go silent, a store that does not answer and a source that stays away. */
class OutageTest {
  private static final String NOTES = "SELECT * FROM notes";

  /** In place of the usual 30. Either end gives up after this many seconds of silence. */
  private static final int SILENCE = 3;

  @AutoClose private FaultProxy proxy;
  @AutoClose private final Rig rig = new Rig(TestPostgres.shared(), this::throughProxy);

  private PGSimpleDataSource throughProxy(TestDatabase database) {
    proxy = proxy == null ? new FaultProxy(database.uri()) : proxy;
    PGSimpleDataSource login = database.dataSource();
    login.setServerNames(new String[] {"127.0.0.1"});
    login.setPortNumbers(new int[] {URI.create(proxy.uri()).getPort()});
    login.setSocketTimeout(SILENCE);
    return login;
  }

  @BeforeEach
  void createTable() {
    rig.app.execute("CREATE TABLE notes (id serial PRIMARY KEY, body text)");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void linkThatSwallowsTrafficIsReportedAndReplaced(boolean insideAMessage) {
    rig.stall = Duration.ofSeconds(1);
    rig.serve("SELECT id FROM notes");
    if (insideAMessage) {
      // The reader pauses until the socket is full of the start of a row that cannot fit into it.
      var swallowed = new Semaphore(0);
      rig.hooks.before(
          "poll",
          Hooks.at(
              1,
              () -> {
                rig.app.execute("INSERT INTO notes (body) VALUES (repeat('x', 30 << 20))");
                Rig.eventually(
                    () -> assertThat(sender("wait_event")).containsExactly("WalSenderWriteData"));
                proxy.swallow();
                swallowed.release();
              }));
      Rig.eventually(() -> assertThat(swallowed.availablePermits()).isOne());
    } else {
      proxy.swallow();
    }
    rig.app.execute("INSERT INTO notes DEFAULT VALUES");
    Rig.eventually(() ->
        assertThat(rig.status())
            .matches(status -> !status.isHealthy() && status.lag().isPositive()));
    Rig.eventually(() ->
        assertThat(rig.view.rows("ann", rig.checkpoint()))
            .isEqualTo(rig.expected("notes", "SELECT id FROM notes")));
    Rig.eventually(() -> assertThat(rig.status().isHealthy()).isTrue());
  }

  @Test
  void quietLinkThroughAProxyThatHidesProcessIdsIsKept() {
    String slot = "quiet_" + rig.store.installationId();
    long start = rig.source.createSlot(slot);
    proxy.hideProcessIds();
    try (ChangeStream stream = rig.source.stream(slot, start)) {
      Polls.await(rig.app, "SELECT active_pid");
      rig.app.execute("INSERT INTO notes DEFAULT VALUES");
      Rig.eventually(() -> assertThat(stream.poll()).isInstanceOf(StreamEvent.RowChange.class));
    }
  }

  @Test
  void storeThatOutwaitsTheSendersTimeoutCostsNeitherTheLinkNorMemory() {
    rig.batchBytes = 1 << 20;
    rig.app.execute(
        "CREATE TABLE files AS SELECT n AS id, repeat('x', 1000) FROM generate_series(1, 20000) n; ALTER TABLE files ADD PRIMARY KEY (id)");
    rig.serve("SELECT id FROM notes");
    List<String> sender = sender("pid");
    var release = new Semaphore(0);
    // A table read and the stream are both under way when the store stops.
    rig.hooks.before(
        "readChunk",
        Hooks.at(
            2,
            () -> {
              rig.hooks.before("commit", Hooks.at(1, release::acquireUninterruptibly));
              rig.app.execute(
                  "INSERT INTO notes (body) SELECT repeat('x', 100000) FROM generate_series(1, 400)");
            }));
    rig.deploy("SELECT id FROM notes", "SELECT id FROM files");
    Rig.eventually(() -> assertThat(release.hasQueuedThreads()).isTrue());
    Threads.sleep(Duration.ofSeconds(SILENCE + 1));
    Rig.eventually(() ->
        assertThat(sender("wait_event"))
            .as("the rest waits on the source")
            .containsExactly("WalSenderWriteData"));
    release.release();
    assertThat(rig.rows("ann")).hasSize(20400);
    assertThat(rig.view.operations("ann", rig.checkpoint())).hasSize(20400);
    assertThat(sender("pid")).isEqualTo(sender);
  }

  @Test
  void retriesBackOffAndLeaveNoThreadsOrConnectionsBehind() {
    int retries = Integer.getInteger("sluice.retries", 40);
    rig.longestRetry = Duration.ofMillis(20);
    rig.stall = Duration.ofMillis(100);
    rig.serve(NOTES);
    List<Long> times = new CopyOnWriteArrayList<>();
    rig.hooks.before("check", () -> times.add(System.nanoTime()));
    proxy.refuse();
    proxy.cut();
    Rig.eventually(() -> assertThat(times).hasSizeGreaterThan(5));
    int threads = Thread.getAllStackTraces().size();
    long files = openFiles();
    for (int tried = 10; tried <= retries; tried += 10) {
      int more = tried + 5;
      Rig.eventually(() -> assertThat(times).hasSizeGreaterThan(more));
    }
    Rig.eventually(() -> assertThat(Thread.getAllStackTraces().size()).isLessThan(threads + 10));
    Rig.eventually(() -> assertThat(openFiles()).isLessThan(files + 10));
    assertThat(rig.status().isHealthy()).isFalse();
    rig.app.execute("INSERT INTO notes DEFAULT VALUES");
    rig.deploy(NOTES);
    proxy.resume();
    Rig.eventually(() -> assertThat(rig.view.rows("ann", rig.checkpoint())).hasSize(1));
    assertThat(rig.tablesRead).as("a deploy during an outage gives up no slot").hasSize(1);
  }

  @Test
  void waitBetweenRetriesDoubles() {
    List<Long> times = new CopyOnWriteArrayList<>();
    rig.hooks.before("check", () -> times.add(System.nanoTime()));
    proxy.refuse();
    try (Replicator replicator = rig.newReplicator(rig.store)) {
      replicator.start();
      Rig.eventually(() -> assertThat(times).hasSizeGreaterThan(4));
    }
    assertThat(Duration.ofNanos(times.get(4) - times.get(3)))
        .isGreaterThanOrEqualTo(Duration.ofMillis(800));
  }

  private static long openFiles() {
    return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getOpenFileDescriptorCount();
  }

  private List<String> sender(String column) {
    return rig.app
        .jdbc()
        .sql(
            "SELECT "
                + column
                + "::text FROM pg_stat_activity JOIN pg_replication_slots ON active_pid = pid WHERE slot_name = ?")
        .param(rig.slot())
        .query(String.class)
        .list();
  }
}

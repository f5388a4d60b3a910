package dev.sluice;

import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.dev.TestCluster;
import dev.sluice.testing.ModelClient;
import dev.sluice.testing.Program;
import dev.sluice.testing.ShapeClient;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * A unified and an API process, whose store is failed over, restored, and then given to staging. It
 * is one story, because starting processes takes most of the time.
 */
class StoreRestoreIT {
  private static final String SETTINGS =
      "sync_config: { path: sync.yaml }\nshapes: { secret: " + ShapeClient.SECRET + " }\n";
  private static final String CONFIG =
      """
      config:
        edition: 3
      streams:
        todos:
          auto_subscribe: true
          query: SELECT %s FROM todos WHERE auth.user_id() IN (SELECT id FROM members)
      """;
  private static final String APP =
      """
      CREATE TABLE members (id text PRIMARY KEY); INSERT INTO members VALUES ('ann'), ('bob');
      CREATE TABLE todos (id int PRIMARY KEY, body text, price int DEFAULT 5);
      INSERT INTO todos VALUES (1, '%s');
      CREATE PUBLICATION powersync FOR ALL TABLES
      """;

  @AutoClose private final TestDatabase source = TestPostgres.shared().newDatabase();
  @AutoClose private final TestDatabase stagingSource = TestPostgres.shared().newDatabase();
  @AutoClose private final TestCluster primary = TestCluster.start();
  @AutoClose private TestCluster standby;
  private final List<SluiceProcess> processes = new ArrayList<>();
  private final List<ModelClient> clients = new ArrayList<>();
  private final List<Integer> annsRowCounts = new CopyOnWriteArrayList<>();
  private SluiceProcess unified;
  private SluiceProcess api;
  private ModelClient ann;
  private ModelClient bob;
  private ShapeClient shape;
  private int rows = 1;

  @Test
  void noClientGetsStaleOrForeignRows() throws IOException {
    source.execute(APP.formatted("production"));
    primary
        .jdbc("postgres")
        .execute("CREATE ROLE sluice LOGIN PASSWORD '" + TestCluster.PASSWORD + "'");
    primary.jdbc("postgres").execute("CREATE DATABASE store OWNER sluice");
    unified = configure(source, "*");
    api = configure(source, "*").with("-r=api");
    api.launch();
    unified.start();
    api.awaitStart();
    ann = client(api, "ann").or(unified);
    ann.onCheckpoint(device -> annsRowCounts.add(device.rows("todos").size()))
        .stayConnected()
        .awaitFirstSync();
    shape = new ShapeClient(api.url(), "table", "todos");
    shape.pull();
    Runnable restoreDump = primary.dump("sluice", "store");

    aLaggingStandbyIsPromoted();
    anOlderDumpIsRestored(restoreDump);

    assertThat(annsRowCounts).isSorted();
    assertThat(bob.operations()).isZero();
    stagingIsRefusedUntilItIsConfirmed();
  }

  @AfterEach
  void stopEverything() {
    processes.forEach(SluiceProcess::close);
    clients.forEach(ModelClient::close);
  }

  private void aLaggingStandbyIsPromoted() {
    standby = primary.standby();
    standby.stop();
    source.execute("DELETE FROM members WHERE id = 'bob'");
    addRows();
    shape.pull();
    bob = client(api, "bob").or(unified).stayConnected().awaitFirstSync();

    primary.failOverTo(standby);

    addRows();
    assertEveryoneIsLevel();
    assertThat(unified.log() + api.log()).contains("The storage database has gone back");
  }

  /** The dump's rules still give out the price, and the file's no longer do. */
  private void anOlderDumpIsRestored(Runnable restoreDump) throws IOException {
    unified.kill();
    api.kill();
    restoreDump.run();
    Files.writeString(unified.folder().resolve("sync.yaml"), CONFIG.formatted("id, body"));

    api.start();
    assertThat(api.get("/actuator/health/replication").body()).contains("DOWN", "gone back");
    assertThat(shape.get().status()).isEqualTo(503);
    unified.start();
    addRows();
    assertEveryoneIsLevel();

    int checkpoints = ann.checkpoints();
    restoreDump.run();
    addRows();
    assertEveryoneIsLevel();
    assertThat(ann.checkpoints()).isGreaterThan(checkpoints);
    assertThat(ann.rows("todos"))
        .as("the file is deployed again")
        .noneMatch(row -> row.has("price"));
  }

  private void stagingIsRefusedUntilItIsConfirmed() throws IOException {
    stagingSource.execute(APP.formatted("staging"));
    String version = unified.active("slot_name");
    unified.kill();
    SluiceProcess staging = configure(stagingSource, "id, body, 1 AS staging").start();

    assertThat(staging.log()).contains("is another database", "sluice confirm-source");
    assertThat(staging.get("/actuator/health/replication").body())
        .contains("DOWN", "confirm-source");
    assertThat(staging.post("/api/sync-rules/v1/reprocess", Map.of()).status()).isEqualTo(503);
    assertThat(new ShapeClient(staging.url(), "table", "todos").get().status()).isEqualTo(503);
    ModelClient tester = client(staging, "ann").stayConnected();
    eventually().until(() -> tester.refusal() != null);
    assertThat(tester.checkpoints()).isZero();
    assertThat(api.get("/api/sync-rules/v1/current").json().at("/data/next").isNull()).isTrue();
    assertThat(api.active("slot_name")).isEqualTo(version);

    var confirm =
        new Program(
            new ProcessBuilder(
                    SluiceProcess.command(List.of(), "confirm-source", "-c", "service.yaml"))
                .directory(staging.folder().toFile()),
            staging.folder().resolve("confirm.log"));
    assertThat(confirm.awaitExit()).as(confirm::output).isZero();
    eventually()
        .untilAsserted(() -> assertThat(tester.values("todos", "body")).containsExactly("staging"));
    eventually().until(() -> api.log().contains("is another database"));
    assertThat(ann.values("todos", "body")).containsOnly("production");
  }

  private void addRows() {
    source.execute(
        "INSERT INTO todos SELECT n, 'production' FROM generate_series(%d, %d) n"
            .formatted(rows + 1, rows + 10));
    rows += 10;
    eventually().untilAsserted(() -> assertThat(ann.rows("todos")).as(unified::log).hasSize(rows));
  }

  private void assertEveryoneIsLevel() {
    for (SluiceProcess process : List.of(unified, api)) {
      try (ModelClient newcomer = client(process, "ann").stayConnected().awaitFirstSync()) {
        assertThat(newcomer.rows("todos")).hasSize(rows);
      }
      eventually().until(() -> process.get("/actuator/health").status() == 200);
    }
    shape.refetch();
    assertThat(shape.rows()).hasSize(rows);
  }

  private SluiceProcess configure(TestDatabase from, String columns) throws IOException {
    var process = SluiceProcess.configure(from.uri(), primary.uri("sluice", "store"), SETTINGS);
    processes.add(process);
    Files.writeString(process.folder().resolve("sync.yaml"), CONFIG.formatted(columns));
    return process;
  }

  private ModelClient client(SluiceProcess process, String user) {
    clients.add(ModelClient.of(process, user));
    return clients.getLast();
  }
}

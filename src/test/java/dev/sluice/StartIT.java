package dev.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Program;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** How the packaged service starts, fails to start and stops. */
class StartIT {
  private static final String FROM_FILE = "sync_config: { path: sync.yaml }";
  private static final String NOTES =
      """
      config: { edition: 3 }
      streams:
        notes: { auto_subscribe: true, query: SELECT * FROM notes }
      """;

  @AutoClose private final TestDatabase source = TestPostgres.shared().newDatabase();
  @AutoClose private final TestDatabase store = TestPostgres.shared().newDatabase();

  @BeforeEach
  void createNotes() {
    source.execute(
        "CREATE TABLE notes (id text PRIMARY KEY); CREATE PUBLICATION powersync FOR ALL TABLES");
  }

  @Test
  void deploysTheFileOnlyWhenItHasChanged() throws IOException {
    try (var sluice = SluiceProcess.configure(source.uri(), store.uri(), FROM_FILE)) {
      String first = runWithSyncConfig(sluice, NOTES);
      assertThat(runWithSyncConfig(sluice, NOTES)).isEqualTo(first);
      assertThat(runWithSyncConfig(sluice, NOTES + "# edited\n")).isNotEqualTo(first);
    }
  }

  private static String runWithSyncConfig(SluiceProcess sluice, String text) throws IOException {
    Files.writeString(sluice.folder().resolve("sync.yaml"), text);
    sluice.start();
    assertThat(sluice.post("/api/sync-rules/v1/deploy", Map.of("content", text)).body())
        .contains("PSYNC_S4105");
    SluiceProcess.eventually().until(() -> sluice.active("content").equals(text));
    assertThat(sluice.get("/api/sync-rules/v1/current").json().at("/data/next").isNull()).isTrue();
    String label = sluice.active("slot_name");
    sluice.kill();
    return label;
  }

  @Test
  void refusesAnInvalidSyncConfig() throws IOException {
    try (var sluice = SluiceProcess.configure(source.uri(), store.uri(), FROM_FILE)) {
      Files.writeString(sluice.folder().resolve("sync.yaml"), NOTES.replace("FROM", "FORM"));
      assertFailsWith(sluice, "sync.yaml is invalid");
    }
  }

  @Test
  void logsAnInvalidSyncConfigWhenToldToCarryOn() {
    String settings =
        """
        sync_config: { content: 'streams: 7', exit_on_error: false }
        system: { logging: { level: warn, format: json } }
        """;
    try (var sluice = SluiceProcess.configure(source.uri(), store.uri(), settings).start()) {
      assertThat(sluice.log().lines().map(JsonMapper.shared()::readTree))
          .singleElement()
          .satisfies(line -> assertThat(line.path("message").asString()).contains("is invalid"));
    }
  }

  @Test
  void refusesAnUnknownKey() {
    try (var sluice = SluiceProcess.configure(source.uri(), store.uri(), "telemetri: {}")) {
      assertFailsWith(sluice, "service.yaml, line 8: telemetri is not a known key");
    }
  }

  @Test
  void needsTheStore() {
    try (var sluice = SluiceProcess.configure(source.uri(), unreachable(), "")) {
      assertFailsWith(sluice, "The storage database 127.0.0.1:");
      assertThat(sluice.log()).doesNotContain("hunter2");
    }
  }

  @Test
  void needsItsPort() throws IOException {
    try (var sluice = SluiceProcess.configure(source.uri(), store.uri(), "");
        var taken = new ServerSocket(URI.create(sluice.url()).getPort())) {
      assertFailsWith(sluice, "Port %d is in use".formatted(taken.getLocalPort()));
    }
  }

  private static void assertFailsWith(SluiceProcess sluice, String message) {
    assertThat(sluice.launch().awaitExit()).as(sluice::log).isEqualTo(150);
    assertThat(sluice.log()).containsOnlyOnce(message).doesNotContain("\tat ");
  }

  @Test
  void startsWhileTheSourceIsDown() {
    try (var sluice = SluiceProcess.start(unreachable(), store.uri())) {
      assertThat(sluice.get("/actuator/health/liveness").status()).isEqualTo(200);
      assertThat(sluice.get("/actuator/health/readiness").status()).isEqualTo(200);
      var health = sluice.get("/actuator/health");
      assertThat(health.json().at("/components/source/status").asString()).isEqualTo("DOWN");
      assertThat(health.json().at("/components/store/status").asString()).isEqualTo("UP");
      assertThat(health.body() + sluice.log()).doesNotContain("hunter2");
    }
  }

  private static String unreachable() {
    return "postgresql://nobody:hunter2@127.0.0.1:%d/none".formatted(TestPostgres.freePort());
  }

  @Test
  void ignoresSpringSettingsAroundIt() throws IOException {
    String hideHealth = "management.endpoints.web.exposure.exclude=*";
    try (var sluice = SluiceProcess.configure(source.uri(), store.uri(), "", "-D" + hideHealth)) {
      Files.writeString(sluice.folder().resolve("application.properties"), hideHealth);
      assertThat(sluice.start().get("/actuator/health/liveness").status()).isEqualTo(200);
    }
  }

  @Test
  void anApiProcessServesWhatASyncProcessReplicates() {
    String httpProbes = "healthcheck: { probes: { use_http: true } }";
    try (var api = SluiceProcess.configure(source.uri(), store.uri(), "").with("-r=api").start();
        var sync = SluiceProcess.configure(source.uri(), store.uri(), httpProbes).with("-r=sync")) {
      String version = api.deploy(NOTES);
      assertThat(api.get("/actuator/health/replication").body()).contains("standby");

      sync.start();
      api.awaitActive(version);
      try (Program stream = api.curlStream("ann")) {
        source.execute("INSERT INTO notes VALUES ('by way of the store')");
        stream.awaitOutput("by way of the store");
      }
      assertThat(sync.get("/api/sync-rules/v1/current").status()).isEqualTo(404);
      assertThat(sync.post("/sync/stream", Map.of()).status()).isEqualTo(404);
      assertThat(sync.folder().resolve(".probes")).doesNotExist();
    }
  }

  @Test
  void aSyncProcessNeedsNoPort() throws IOException {
    try (var sync = SluiceProcess.configure(source.uri(), store.uri(), "").with("-r=sync");
        var _ = new ServerSocket(URI.create(sync.url()).getPort())) {
      Program program = sync.launch();
      program.awaitOutput("Started");
      program.close();

      assertThat(sync.log()).contains("Stopped").doesNotContain("WARN", "ERROR");
      assertThat(sync.folder().resolve(".probes/startup")).exists();
    }
  }

  @Test
  void endsOpenStreamsProperlyOnSigterm() {
    try (var sluice = SluiceProcess.start(source.uri(), store.uri())) {
      sluice.awaitActive(sluice.deploy(NOTES));
      try (Program stream = sluice.curlStream("ann")) {
        stream.awaitOutput("checkpoint_complete");
        assertThat(sluice.folder().resolve(".probes").toFile().list())
            .containsExactlyInAnyOrder("startup", "ready", "poll");

        sluice.signal("TERM");

        assertThat(stream.awaitExit()).as(stream::output).isZero();
        sluice.awaitExit();
        assertThat(sluice.log()).contains("Stopped").doesNotContain("WARN", "ERROR");
        assertThat(sluice.folder().resolve(".probes/ready")).doesNotExist();
      }
    }
  }
}

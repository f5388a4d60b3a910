package dev.sluice.packaging;

import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.util.Base64URL;
import dev.sluice.packaging.Chart.Release;
import dev.sluice.testing.ModelClient;
import dev.sluice.testing.Program;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.web.client.RestClient;

/** The production example's pods, run from what Helm renders and with the image's entry point. */
class ChartIT {
  private static final RestClient HTTP = RestClient.create();

  @AutoClose private final TestDatabase source = TestPostgres.shared().newDatabase();
  @AutoClose private final TestDatabase store = TestPostgres.shared().newDatabase();
  @TempDir private Path folder;

  @Test
  void thePodsPassTheirProbesAndSyncAClient() throws IOException {
    source.execute(
        """
        CREATE TABLE todos (id text PRIMARY KEY, owner text);
        INSERT INTO todos VALUES ('mine', 'user1'), ('theirs', 'user2');
        CREATE PUBLICATION powersync FOR ALL TABLES
        """);
    Release release = render();
    Pod api = pod(release, "api");
    Pod replication = pod(render(), "replication");
    String token = SluiceProcess.signedToken("user1", Map.of("aud", "my-app"));

    try (Program apiProcess = api.start();
        Program replicationProcess = replication.start();
        var client = new ModelClient(api.url("http"), token)) {
      awaitProbes(api, apiProcess);
      awaitProbes(replication, replicationProcess);
      assertThat(client.stayConnected().awaitFirstSync().values("todos", "id"))
          .containsExactly("mine");

      List<String> series = seriesInAlerts(release);
      assertThat(series).isNotEmpty();
      eventually()
          .untilAsserted(
              () -> assertThat(get(replication.url("metrics") + "/metrics")).contains(series));
      assertThat(get(api.url("metrics") + "/metrics"))
          .contains(
              release
                  .one("HorizontalPodAutoscaler")
                  .findValue("pods")
                  .at("/metric/name")
                  .asString());

      for (Program process : List.of(apiProcess, replicationProcess)) {
        process.close();
        assertThat(process.output()).as("SIGTERM reaches the JVM").contains("\"Stopped\"");
      }
    }
  }

  /** Pods share a network here, so each takes a rendering with ports of its own. */
  private Release render() {
    return new Chart(folder)
        .render(
            Chart.example("postgres-split"),
            "--set=config.port=" + TestPostgres.freePort(),
            "--set=config.telemetry.prometheus_port=" + TestPostgres.freePort(),
            "--set=config.client_auth.jwks.keys[0].kid=" + SluiceProcess.KEY_ID,
            "--set=config.storage.sslmode=disable",
            "--set=config.replication.connections[0].uri=!env PS_SOURCE_URI",
            "--set=config.replication.connections[0].sslmode=disable");
  }

  private Pod pod(Release release, String component) throws IOException {
    var secret =
        Map.of(
            "PS_SOURCE_URI", source.uri(),
            "PS_STORAGE_URI", store.uri(),
            "PS_ADMIN_TOKEN", SluiceProcess.ADMIN_TOKEN,
            "PS_JWT_KEY", Base64URL.encode(SluiceProcess.JWT_SECRET).toString());
    var template = release.named("Deployment", "prod-sluice-" + component).at("/spec/template");
    return new Pod(release, template, Map.of("sluice", secret), folder);
  }

  /** Each as it starts a line of samples. */
  private static List<String> seriesInAlerts(Release release) {
    return release.one("PrometheusRule").findValuesAsString("expr").stream()
        .flatMap(rule -> Pattern.compile("(\\w+)\\{").matcher(rule).results())
        .map(match -> "\n" + match.group(1) + " ")
        .toList();
  }

  private static void awaitProbes(Pod pod, Program process) {
    for (String url : pod.probeUrls()) {
      eventually()
          .failFast(() -> assertThat(process.isAlive()).as(process::output).isTrue())
          .ignoreExceptions()
          .untilAsserted(() -> assertThat(get(url)).contains("\"UP\""));
    }
  }

  private static String get(String url) {
    return HTTP.get().uri(url).retrieve().body(String.class);
  }
}

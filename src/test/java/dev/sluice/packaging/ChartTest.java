package dev.sluice.packaging;

import static dev.sluice.packaging.Chart.example;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.config.ServiceConfig;
import dev.sluice.packaging.Chart.Release;
import dev.sluice.sync.WriteCheckpointServlet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

class ChartTest {
  private static final String PRODUCTION = example("postgres-split");

  @TempDir private static Path folder;
  private static Chart chart;
  private static Release production;

  @BeforeAll
  static void render() {
    chart = new Chart(folder);
    production = chart.render(PRODUCTION);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          postgres-split,   postgresql, api sync, 2
          postgres-unified, postgresql, unified,  0
          mongodb-split,    mongodb,    api sync, 2
          mongodb-unified,  mongodb,    unified,  1
          """)
  void lintsAndRendersEachExample(String name, String store, String roles, int budgets)
      throws IOException {
    chart.lint(example(name));
    Release release = chart.render(example(name));

    assertThat(release.pods())
        .extracting(pod -> pod.at("/spec/containers/0/args/2").asString())
        .containsExactly(roles.split(" "));
    assertThat(release.all("PodDisruptionBudget")).hasSize(budgets);
    assertThat(release.one("ConfigMap").at("/data/service.yaml").asString())
        .contains("type: " + store);
    assertThat(release.all("Secret")).isEmpty();
    for (JsonNode pod : release.pods()) {
      assertThat(new Pod(release, pod, secrets(store), folder).config().warnings())
          .allMatch(warning -> warning.contains("client_auth"));
      assertThat(pod.at("/spec/securityContext/runAsNonRoot").asBoolean()).isTrue();
      assertThat(pod.at("/spec/containers/0/securityContext/readOnlyRootFilesystem").asBoolean())
          .isTrue();
    }
  }

  @Test
  void clientsReachOnlyTheirOwnPathsOnApiPods() {
    JsonNode paths = production.one("Ingress").at("/spec/rules/0/http/paths");
    assertThat(paths)
        .extracting(path -> path.get("path").asString())
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(Stream.of("/sync/stream"), WriteCheckpointServlet.PATHS.stream())
                .toList());
    for (JsonNode path : paths) {
      JsonNode service = production.named("Service", path.at("/backend/service/name").asString());
      assertThat(service.findValuesAsString("targetPort")).containsExactly("http");
      assertThat(select(production.pods(), service.at("/spec/selector")))
          .containsExactly(production.named("Deployment", "prod-sluice-api").at("/spec/template"));
    }
  }

  @Test
  void everyPodIsScraped() {
    JsonNode selector = production.one("ServiceMonitor").at("/spec/selector/matchLabels");
    List<JsonNode> services = select(production.all("Service"), selector);

    assertThat(services).hasSize(1);
    assertThat(select(production.pods(), services.getFirst().at("/spec/selector"))).hasSize(2);
    assertThat(production.one("PrometheusRule").findValuesAsString("expr"))
        .isNotEmpty()
        .allMatch(rule -> rule.contains("service=" + services.getFirst().at("/metadata/name")));
  }

  @Test
  void anUpgradeLeavesTheNumberOfPodsToTheAutoscaler() {
    String scaled =
        production.one("HorizontalPodAutoscaler").at("/spec/scaleTargetRef/name").asString();
    assertThat(production.named("Deployment", scaled).get("spec").has("replicas")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "config.system.logging.level=debug, true",
    "syncConfig=other, true",
    "replication.replicas=3, false"
  })
  void rollsOnlyWhenTheConfigurationChanges(String change, boolean rolls) {
    assertThat(chart.render(PRODUCTION, "--set=" + change).pods())
        .filteredOn(production.pods()::contains)
        .hasSize(rolls ? 0 : 2);
  }

  @Test
  void passesSettingsAndTheSyncConfigThroughUnchanged() throws IOException {
    String syncConfig = "  # é {{ .Values }} <&>\r\nstreams: '!env PS_NOT_A_TAG'\n\n";
    Path file = Files.writeString(folder.resolve("sync.yaml"), syncConfig);
    Release release =
        chart.render(
            "--set-file=syncConfig=" + file,
            "--set-json=config.api.parameters.max_buckets_per_connection=2000000");

    ServiceConfig config =
        new Pod(release, release.pods().getFirst(), secrets("postgresql"), folder).config();

    assertThat(config.syncConfig().content().text()).isEqualTo(syncConfig);
    assertThat(config.limits().maxBuckets()).isEqualTo(2_000_000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          layout: both                                 | layout
          api: {replica: 3}                            | replica
          ingress: {enabled: true}                     | host
          alerts: {enabled: true}                      | serviceMonitor.enabled
          config: {healthcheck: null}                  | healthcheck
          config: {storage: {password: !env PS_WORD }} | "!env PS_WORD" with the quotes
          """)
  void refusesValuesThatCannotWork(String values, String cause) throws IOException {
    Path file = Files.writeString(folder.resolve("values.yaml"), values);
    assertThat(chart.refusal("--values=" + file)).contains(cause);
  }

  @Test
  void theReadmeListsEveryValue() throws IOException {
    String readme = Files.readString(Path.of("helm/README.md"));
    assertThat(YAMLMapper.shared().readTree(Path.of("helm/values.yaml")).propertyNames())
        .isNotEmpty()
        .allMatch(name -> readme.contains("`" + name + "`"));
  }

  private static Map<String, Map<String, String>> secrets(String store) {
    return Map.of(
        "sluice",
        Map.of(
            "PS_SOURCE_URI",
            "postgresql://sluice@db.example.com/app",
            "PS_STORAGE_URI",
            store + (store.equals("mongodb") ? "://" : "://sluice@") + "db.example.com/sluice",
            "PS_ADMIN_TOKEN",
            "token",
            "PS_JWT_KEY",
            "0123456789abcdef".repeat(4)),
        "mongodb-sluice",
        Map.of("password", "secret"));
  }

  private static List<JsonNode> select(List<JsonNode> resources, JsonNode labels) {
    return resources.stream()
        .filter(each -> each.at("/metadata/labels").properties().containsAll(labels.properties()))
        .toList();
  }
}

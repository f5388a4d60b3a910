package dev.sluice;

import static dev.sluice.testing.SluiceProcess.ADMIN_TOKEN;
import static dev.sluice.testing.SluiceProcess.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.SluiceProcess.Response;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class AdminApiIT {
  private static final String DEPLOY = "/api/sync-rules/v1/deploy";
  private static final String VALIDATE = "/api/sync-rules/v1/validate";
  private static final String CURRENT = "/api/sync-rules/v1/current";
  private static final String ADMIN_VALIDATE = "/api/admin/v1/validate";
  private static final String DIAGNOSTICS = "/api/admin/v1/diagnostics";
  private static final String ADMIN = "Bearer " + ADMIN_TOKEN;

  private static final String TABLES =
      """
      CREATE TABLE lists (id int PRIMARY KEY, name text);
      CREATE TABLE members (list_id int, user_id text, PRIMARY KEY (list_id, user_id));
      CREATE TABLE unpublished (id int PRIMARY KEY);
      """;
  private static final String LISTS = config("SELECT * FROM lists");

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @AutoClose private static TestDatabase source;
  @AutoClose private static TestDatabase storage;
  @AutoClose private static SluiceProcess service;

  @BeforeAll
  static void start() {
    source = TestPostgres.shared().newDatabase();
    storage = TestPostgres.shared().newDatabase();
    source.execute(TABLES + "CREATE PUBLICATION powersync FOR TABLE lists, members");
    service = SluiceProcess.start(source.uri(), storage.uri());
    service.awaitActive(service.deploy(LISTS));
  }

  @Test
  void aDeployBecomesCurrentExactlyAsItWasSent() {
    String content = "\uFEFF# é😀\r\n" + LISTS.replace("\n", "\r\n");

    Response deployed = send(service, "POST", DEPLOY, ADMIN, "application/yaml", utf8(content));
    String label = deployed.json().at("/data/slot_name").asString();
    service.awaitActive(label);

    JsonNode data = service.get(CURRENT).json().get("data");
    assertThat(data.at("/current/content").asString()).isEqualTo(content);
    assertThat(data.at("/current/source_tables/0/table/name").asString()).isEqualTo("lists");
    assertThat(data.get("next").isNull()).isTrue();
    assertThat(service.deploy(content)).as("the same text is a new version").isNotEqualTo(label);
  }

  @Test
  void aBadConfigIsRefusedWithItsPositionAndChangesNothing() {
    String label = service.deploy(LISTS);
    service.awaitActive(label);
    String bad = config("SELECT * FROM lists WHERE nope(name) = 1");

    Response refused = service.post(DEPLOY, Map.of("content", bad));

    assertError(refused, 422, "PSYNC_R0001");
    String details = refused.json().at("/error/details").asString();
    assertThat(details).contains("nope", "line 6", "column 38");
    assertThat(service.post(VALIDATE, Map.of("content", bad)).json())
        .isEqualTo(
            JsonMapper.shared().valueToTree(Map.of("valid", false, "errors", List.of(details))));
    JsonNode checked = review(bad);
    assertThat(checked.get("connections")).isEmpty();
    assertThat(checked.at("/errors/0/level").asString()).isEqualTo("fatal");
    assertThat(located(checked.at("/errors/0"), bad)).startsWith("nope");
    assertThat(service.active("slot_name")).isEqualTo(label);
    assertThat(service.get(CURRENT).json().at("/data/next").isNull()).isTrue();
  }

  @Test
  void validateDescribesEveryTable() {
    String content =
        """
        config: { edition: 3 }
        streams:
          mine:
            query: SELECT * FROM "list%" WHERE id IN (SELECT list_id FROM members WHERE user_id = auth.user_id())
          gone:
            query: SELECT * FROM missing
        """;

    assertThat(service.post(VALIDATE, Map.of("content", content)).json())
        .isEqualTo(
            JsonMapper.shared()
                .readTree(
                    """
                    {"valid": true,
                     "bucket_definitions": ["stream mine", "stream gone"],
                     "source_tables": [
                       {"schema": "public", "pattern": "list%", "wildcard": true, "tables": [
                         {"schema": "public", "name": "lists", "pattern": "list%", "replication_id": ["id"],
                          "data_queries": true, "parameter_queries": false, "errors": []}]},
                       {"schema": "public", "pattern": "missing", "wildcard": false, "table":
                         {"schema": "public", "name": "missing", "replication_id": [],
                          "data_queries": true, "parameter_queries": false,
                          "errors": [{"level": "warning", "message": "Table \\"public\\".\\"missing\\" not found."}]}},
                       {"schema": "public", "pattern": "members", "wildcard": false, "table":
                         {"schema": "public", "name": "members", "replication_id": ["list_id", "user_id"],
                          "data_queries": false, "parameter_queries": true, "errors": []}}],
                     "data_tables": {"missing": [{"query": "SELECT 1"}]}}
                    """));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT id, colour FROM lists | warning | colour      | column 23
          SELECT * FROM missing        | warning | missing     | column 26
          SELECT * FROM unpublished    | fatal   | unpublished | ALTER PUBLICATION
          """)
  void adminValidatePointsAtWhatTheSourceLacks(
      String query, String level, String culprit, String mention) {
    String content = config(query);

    JsonNode checked = review(content);

    assertThat(checked.at("/connections/0/id").asString()).isEqualTo("default");
    assertThat(checked.at("/connections/0/tables")).hasSize(1);
    assertThat(checked.get("errors")).hasSize(1);
    JsonNode error = checked.at("/errors/0");
    assertThat(error.get("level").asString()).isEqualTo(level);
    assertThat(error.get("message").asString()).contains(culprit, mention, "line 6");
    assertThat(located(error, content)).isEqualTo(culprit);
  }

  @ParameterizedTest
  @ValueSource(strings = {DEPLOY, VALIDATE, ADMIN_VALIDATE, DIAGNOSTICS, CURRENT})
  void everyRouteNeedsAnAdminToken(String path) {
    String method = path.equals(CURRENT) ? "GET" : "POST";
    for (String header : List.of("", "Bearer wrong", "Bearer " + service.token("ann"))) {
      assertError(
          send(service, method, path, header, "application/yaml", utf8(LISTS)), 401, "PSYNC_S2101");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        CURRENT + "/",
        "/" + CURRENT,
        "/api//sync-rules/v1/current",
        "/%61pi/sync-rules/v1/current",
        "/api;v=1/sync-rules/v1/current",
        "/probes/.." + CURRENT
      })
  void noOtherSpellingOfAPathSkipsTheToken(String path) {
    assertThat(anonymous(service, path).status()).isIn(400, 401, 404);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "{}", "[]", "null", "{\"content\":1}", "streams: {}", "{\"content\":"})
  void aBodyOfTheWrongShapeIsRefused(String body) {
    assertError(
        send(service, "POST", DEPLOY, ADMIN, "application/json", utf8(body)), 400, "PSYNC_S2001");
  }

  @Test
  void yamlInAnotherEncodingIsRefusedRatherThanGarbled() {
    byte[] latin = config("SELECT * FROM lists WHERE name != 'é'").getBytes(ISO_8859_1);

    assertError(
        send(service, "POST", DEPLOY, ADMIN, "application/yaml", latin), 400, "PSYNC_S2001");
  }

  @Test
  void aBodyOverTheLimitIsRefused() {
    byte[] body = utf8("#".repeat((8 << 20) + 1));

    Response refused = send(service, "POST", DEPLOY, ADMIN, "application/yaml", body);

    assertError(refused, 413, "PSYNC_S2001");
    assertThat(refused.body()).contains("8 MiB");
  }

  @ParameterizedTest
  @ValueSource(strings = {DEPLOY, "/api/nothing", "/", "/actuator/env"})
  void anUnknownRouteOrMethodIsNotFound(String path) {
    assertError(service.get(path), 404, "PSYNC_S2002");
  }

  @Test
  void aHealthyServiceSaysSoToAnyone() {
    assertProbesPass(service);
    eventually()
        .untilAsserted(() -> assertHealth(service, "UP", "", "/source", "/store", "/replication"));
  }

  @Test
  void anOperatorMendsTheSourceByDiagnosticsAndOutagesFailNoProbe() {
    try (TestPostgres server = TestPostgres.startOwn(Map.of())) {
      TestDatabase database = server.newDatabase();
      database.execute(TABLES);
      try (var own = SluiceProcess.start(database.uri(), server.newDatabase().uri())) {
        String label = own.deploy(LISTS);

        eventually().untilAsserted(() -> assertHealth(own, "DOWN", "", "/source", "/replication"));
        assertHealth(own, "UP", "/store");
        assertProbesPass(own);
        assertError(own.get(CURRENT), 422, "PSYNC_S4104");
        assertThat(anonymous(own, "/actuator/health").body())
            .contains(DIAGNOSTICS)
            .doesNotContain("PUBLICATION", "test_", "127.0.0.1");
        JsonNode broken = own.post(DIAGNOSTICS, Map.of()).json().get("data");
        assertThat(broken.at("/deploying_sync_rules/errors")).isNotEmpty();
        String message = broken.at("/connections/0/errors/0/message").asString();
        Matcher remedy = Pattern.compile("CREATE PUBLICATION [^;.]*").matcher(message);
        assertThat(remedy.find()).as(message).isTrue();

        database.execute(remedy.group());

        own.awaitActive(label);
        eventually().untilAsserted(() -> assertHealth(own, "UP", ""));
        JsonNode mended = own.post(DIAGNOSTICS, Map.of("sync_rules_content", true)).json();
        assertThat(mended.at("/data/active_sync_rules/content").asString()).isEqualTo(LISTS);
        assertThat(mended.findValues("errors")).isNotEmpty().allMatch(JsonNode::isEmpty);
        assertThat(mended.get("data").has("deploying_sync_rules")).isFalse();

        server.close();

        eventually().untilAsserted(() -> assertHealth(own, "DOWN", "/source", "/store"));
        assertProbesPass(own);
        assertError(own.post(DEPLOY, Map.of("content", LISTS)), 503, "PSYNC_S2003");
      }
    }
  }

  @Test
  void aConfigInTheServiceFileRulesOutDeploysAndNoTokenMeansNoAdminApi() throws IOException {
    String settings =
        "sync_config: { content: %s }".formatted(JsonMapper.shared().writeValueAsString(LISTS));
    try (TestDatabase ownStorage = TestPostgres.shared().newDatabase();
        var own = SluiceProcess.configure(source.uri(), ownStorage.uri(), settings).start()) {
      eventually().until(() -> own.active("content").equals(LISTS));
      assertError(own.post(DEPLOY, Map.of("content", LISTS)), 422, "PSYNC_S4105");
      assertThat(own.post(VALIDATE, Map.of("content", LISTS)).status()).isEqualTo(200);

      own.kill();
      Path file = own.folder().resolve("service.yaml");
      Files.writeString(file, Files.readString(file).replaceFirst("api: .*\n", ""));
      own.start();

      for (String header : List.of(ADMIN, "Bearer", "")) {
        assertError(
            send(own, "GET", CURRENT, header, "text/plain", new byte[0]), 401, "PSYNC_S2101");
      }
    }
  }

  /** The query starts at line 6, column 12. */
  private static String config(String query) {
    return "config:\n  edition: 3\nstreams:\n  main:\n    auto_subscribe: true\n    query: "
        + query
        + "\n";
  }

  private static JsonNode review(String content) {
    Response response = service.post(ADMIN_VALIDATE, Map.of("sync_rules", content));
    assertThat(response.status()).as(response.body()).isEqualTo(200);
    return response.json().get("data");
  }

  private static String located(JsonNode error, String content) {
    return content.substring(
        error.at("/location/start_offset").intValue(), error.at("/location/end_offset").intValue());
  }

  private static void assertError(Response response, int status, String code) {
    assertThat(response.status()).as(response.body()).isEqualTo(status);
    assertThat(response.json().at("/error/code").asString()).isEqualTo(code);
  }

  private static void assertProbesPass(SluiceProcess process) {
    eventually().until(() -> anonymous(process, "/probes/readiness").status() == 200);
    for (String probe : List.of("startup", "readiness", "liveness")) {
      Response response = anonymous(process, "/probes/" + probe);
      assertThat(response.status()).as(probe).isEqualTo(200);
      assertThat(response.json().propertyNames())
          .containsExactlyInAnyOrder("ready", "started", "touched_at");
    }
    assertHealth(process, "UP", "/liveness", "/readiness");
  }

  private static void assertHealth(SluiceProcess process, String status, String... parts) {
    for (String part : parts) {
      Response response = anonymous(process, "/actuator/health" + part);
      assertThat(response.json().path("status").asString("")).as(response.body()).isEqualTo(status);
      assertThat(response.status()).isEqualTo(status.equals("UP") ? 200 : 503);
    }
  }

  private static Response anonymous(SluiceProcess process, String path) {
    return send(process, "GET", path, "", "text/plain", new byte[0]);
  }

  private static Response send(
      SluiceProcess process, String method, String path, String header, String type, byte[] body) {
    var request =
        HttpRequest.newBuilder(URI.create(process.url() + path))
            .method(method, BodyPublishers.ofByteArray(body))
            .header("Content-Type", type);
    if (!header.isEmpty()) {
      request.header("Authorization", header);
    }
    var response = HTTP.sendAsync(request.build(), BodyHandlers.ofString()).join();
    return new Response(response.statusCode(), response.body());
  }

  private static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }
}

package dev.sluice;

import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import dev.sluice.testing.OpenApi;
import dev.sluice.testing.Program;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.SluiceProcess.Response;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The inspector's answers, held against what a client really gets. */
class InspectIT {
  private static final String INSPECT = "/api/admin/v1/inspect";
  private static final String TABLES =
      """
      CREATE TABLE members (list_id int, user_id text, PRIMARY KEY (list_id, user_id));
      CREATE TABLE todos (id int PRIMARY KEY, list_id int, title text, hidden bool, old bool);
      CREATE TABLE notes (id int PRIMARY KEY, owner int, readers text);
      CREATE TABLE secrets (id uuid PRIMARY KEY);
      CREATE TABLE keyless (id int, note text);
      CREATE TABLE unread (id int PRIMARY KEY, note text DEFAULT 'for nobody');
      CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY RANGE (id);
      CREATE TABLE parts_low PARTITION OF parts FOR VALUES FROM (0) TO (9);
      INSERT INTO parts VALUES (1);
      ALTER TABLE keyless REPLICA IDENTITY FULL;
      INSERT INTO members VALUES (1, 'ann'), (2, 'bob');
      INSERT INTO todos VALUES (1, 1, 'tea', false, false), (2, 2, 'jam', false, false),
        (3, 1, e'\\x1b[2Jx', true, false), (4, NULL, 'lost', false, false),
        (5, 1, 'old', false, true), (6, 1, 'revived', false, true), (7, 1, 'gone', false, false);
      INSERT INTO notes VALUES (1, 7, '["cy","di"]'), (2, 8, '[]'), (3, 8, '{');
      INSERT INTO secrets VALUES ('00000000-0000-0000-0000-00000000000a');
      INSERT INTO keyless VALUES (1, 'a');
      INSERT INTO unread VALUES (1);
      CREATE PUBLICATION powersync FOR ALL TABLES;
      """;
  private static final String CONFIG =
      """
      config: { edition: 3 }
      streams:
        todos:
          auto_subscribe: true
          query: SELECT id, title FROM todos WHERE NOT hidden
            AND list_id IN (SELECT list_id FROM members WHERE user_id = auth.user_id())
        owned: { auto_subscribe: true, query: SELECT id FROM notes WHERE owner = auth.user_id() }
        shared: { auto_subscribe: true, query: SELECT id FROM notes WHERE auth.user_id() IN readers }
        owners:
          auto_subscribe: true
          query: SELECT id, owner FROM notes WHERE auth.user_id() = 'di'
        secrets: { auto_subscribe: true, query: SELECT * FROM secrets WHERE auth.parameter('role') = 'admin' }
        parts: { auto_subscribe: true, query: SELECT * FROM parts WHERE auth.user_id() = 'cy' }
        asked: { query: SELECT * FROM keyless WHERE note = subscription.parameter('note') }
      event_definitions:
        hiding: { payloads: [SELECT title FROM todos WHERE hidden] }
      initial_snapshot_filters:
        todos: { sql: NOT old }
      """;

  @AutoClose private static TestDatabase source;
  @AutoClose private static TestDatabase storage;
  @AutoClose private static SluiceProcess service;
  @AutoClose private static ModelClient ann;

  @BeforeAll
  static void start() {
    source = TestPostgres.shared().newDatabase();
    storage = TestPostgres.shared().newDatabase();
    source.execute(TABLES);
    service = SluiceProcess.start(source.uri(), storage.uri());
    service.awaitActive(service.deploy(CONFIG));
    ann = ModelClient.of(service, "ann").connect().awaitFirstSync();
    source.execute(
        "DELETE FROM todos WHERE id = 7; UPDATE todos SET title = 'new' WHERE id IN (1, 6)");
    eventually()
        .untilAsserted(
            () -> assertThat(ann.values("todos", "title")).containsExactly("new", "new"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ann | todos        | 1 | true  | as `{"id":1,"title":"new"}`
          ann | public.todos | 2 | false | The row is in bucket `2`, but the user has `1`.
          ann | todos        | 3 | false | The condition `NOT hidden` does not hold: `hidden` is `1`.
          ann | todos        | 3 | false | The row raises the event
          ann | todos        | 4 | false | `list_id` has no value to match: `list_id` is `NULL`.
          ann | todos        | 5 | false | The snapshot filter kept the row out
          ann | todos        | 6 | true  | The row fails `NOT old`
          ann | todos        | 7 | false | The source has no row with this key.
          eve | todos        | 1 | false | finds no row of `public.members` where `user_id` is `"eve"`.
          7   | notes        | 1 | false | Text never equals a number
          cy  | notes        | 1 | true  | through `shared`
          cy  | notes        | 1 | true  | The device holds `{"id":1}`, from `shared`.
          di  | notes        | 1 | true  | The device holds `{"id":1,"owner":7}`, from `owners`.
          di  | notes        | 1 | true  | That hides `{"id":1}`, from `shared`.
          cy  | notes        | 2 | false | `json_each(readers).value` has no value to match: `readers` is `'[]'`.
          cy  | notes        | 3 | false | a value is malformed
          cy  | parts        | 1 | true  | the query's only bucket
          ann | unread       | 1 | false | No stream selects from `public.unread`.
          ann | keyless      | {"id": 1} | false | The client does not subscribe to `asked`
          ann | members      | {"list_id": 1, "user_id": "ann"} | false | It gives the subquery `1`.
          ann | secrets      | 00000000-0000-0000-0000-00000000000a | false | `auth.parameter('role')` is `NULL`
          """)
  void namesWhatLetsARowInOrKeepsItOut(
      String user, String table, String key, boolean synced, String reason) {
    JsonNode row = inspect(Map.of("user_id", user, "table", table, "key", key)).get("row");

    List<String> sentences = new ArrayList<>(row.findValuesAsString("text"));
    sentences.add(row.get("summary").asString());
    assertThat(String.join("\n", sentences)).contains(reason);
    assertThat(row.get("synced").asBoolean()).isEqualTo(synced);
  }

  @Test
  void aSubjectAmongTheClaimsKeepsItsType() {
    var question = Map.of("user_id", "7", "claims", Map.of("sub", 7), "table", "notes", "key", "1");

    assertThat(inspect(question).at("/row/summary").asString()).contains("through `owned`");
  }

  @Test
  void aTableThatNoQueryReadsShowsNoValue() {
    assertThat(
            inspect(Map.of("user_id", "ann", "table", "unread", "key", "1")).get("row").toString())
        .doesNotContain("for nobody");
  }

  @Test
  void agreesWithTheClient() {
    Stream<String> synced =
        IntStream.rangeClosed(1, 7)
            .mapToObj(Integer::toString)
            .filter(id ->
                inspect(Map.of("user_id", "ann", "table", "todos", "key", id))
                    .at("/row/synced")
                    .asBoolean());
    JsonNode answer = inspect(Map.of("claims", Map.of("sub", "ann")));

    assertThat(synced).containsExactlyInAnyOrderElementsOf(ann.values("todos", "id"));
    assertThat(answer.at("/totals/rows").asInt()).isEqualTo(ann.rows("todos").size());
    assertThat(answer.get("tables")).hasToString("{\"todos\":2}");
    assertThat(answer.at("/streams/0/totals/bytes").asInt()).isPositive();
    assertThat(answer.findValuesAsString("subscribed"))
        .containsExactly("true", "true", "true", "true", "true", "true", "false");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {"claims": []}                                  | 400 | must be an object
          {"table": "todos"}                              | 400 | give both
          {"table": ["todos"], "key": "1"}                | 400 | must be a string
          {"streams": {"subscriptions": [{}]}}            | 400 | stream must be a string
          {"streams": {"subscriptions": [{"stream": "askd"}]}} | 422 | Did you mean `asked`?
          {"table": "todoz", "key": "1"}                  | 422 | Did you mean `todos`?
          {"table": "todo%", "key": "1"}                  | 422 | has no table
          {"table": "todos", "key": "1' OR ''='"}         | 422 | fit its column's type
          {"table": "keyless", "key": "{\\"note\\": \\"\\\\u0000\\"}"} | 422 | U+0000
          {"table": "members", "key": "1"}                | 422 | {"list_id": "…", "user_id": "…"}
          {"table": "keyless", "key": "{\\"no\\": 1}"}    | 422 | has no key
          {"table": "secrets", "key": "0000000000000000000000000000000a"} | 422 | as the source prints it
          """)
  void refusesABadQuestionWithItsRemedy(String body, int status, String remedy) {
    Response response = service.post(INSPECT, JsonMapper.shared().readTree(body));

    assertThat(response.json().at("/error/details").asString("")).contains(remedy);
    assertThat(response.status()).isEqualTo(status);
  }

  @Test
  void theTerminalGivesTheSameAnswerWithoutControlCharacters(@TempDir Path folder) {
    String summary =
        inspect(Map.of("user_id", "ann", "table", "todos", "key", "3"))
            .at("/row/summary")
            .asString();
    List<String> command =
        SluiceProcess.command(
            List.of(),
            "explain",
            "todos",
            "3",
            "--user",
            "ann",
            "--claims",
            "{\"role\":\"admin\"}",
            "--subscribe",
            "asked={\"note\":\"a\"}",
            "--against",
            service.url(),
            "--token",
            SluiceProcess.ADMIN_TOKEN);

    try (var explain = new Program(new ProcessBuilder(command), folder.resolve("output"))) {
      assertThat(explain.awaitExit()).as(explain::output).isZero();
      assertThat(explain.output())
          .contains(summary, "secrets: 1 row in 1 bucket", "asked: 1 row in 1 bucket")
          .doesNotContain("\u001b");
    }
  }

  @Test
  void reportsStatusVersionsAndConnections() {
    eventually()
        .untilAsserted(() -> {
          JsonNode status = checkedGet("/api/admin/v1/status");
          assertThat(status.get("operations_sent").asLong()).isEqualTo(ann.operations());
          assertThat(status.get("active_version").asInt()).isEqualTo(1);
          JsonNode connection = checkedGet("/api/admin/v1/connections").at("/connections/0");
          assertThat(connection.get("user_id").asString()).isEqualTo("ann");
          assertThat(connection.get("buckets").asInt()).isEqualTo(3);
          assertThat(connection.get("behind_seconds").asDouble()).isZero();
        });
    assertThat(
            service
                .get("/api/admin/v1/connections?user_id=bob")
                .json()
                .at("/data/connections")
                .toString())
        .isEqualTo("[]");
    assertThat(checkedGet("/api/admin/v1/versions").findValuesAsString("content"))
        .containsExactly(CONFIG);
  }

  private static JsonNode checkedGet(String path) {
    return OpenApi.checked(path, service.get(path)).json().required("data");
  }

  private static JsonNode inspect(Map<String, ?> question) {
    Response response = OpenApi.checked(INSPECT, service.post(INSPECT, question));
    assertThat(response.status()).as(response.body()).isEqualTo(200);
    return response.json().get("data");
  }
}

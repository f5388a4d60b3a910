package dev.sluice.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.replication.ShapeRig;
import dev.sluice.replication.StoredShape;
import dev.sluice.testing.ShapeClient;
import dev.sluice.testing.ShapeClient.Response;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.StoreKind;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Statuses, headers, paging, live requests and subsets. */
class ShapeServletTest {
  private static ShapeRig rig;

  @BeforeAll
  static void start() {
    rig =
        new ShapeRig(
            StoreKind.POSTGRES,
            """
            CREATE TABLE items (id int PRIMARY KEY, n int, pay int, twice int GENERATED ALWAYS AS (2 * n) STORED);
            INSERT INTO items SELECT n, n % 3, n FROM generate_series(1, 9) n;
            CREATE TABLE grids (id int PRIMARY KEY, line int[], grid int[][]);
            CREATE TABLE notes (id text PRIMARY KEY, t text);
            CREATE VIEW seen AS TABLE items;
            CREATE TABLE live (id serial PRIMARY KEY, n int);
            CREATE TABLE big (id serial PRIMARY KEY, t text)
            """,
            1000,
            1 << 20);
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          table             |                            | table             | required
          table             | nowhere                    | table             | does not exist
          table             | item%                      | table             | %
          table             | seen                       | table             | view
          offset            | 1                          | offset            | -1
          offset            | 0_0                        | handle            | required
          live              | true                       | live              | offset -1
          live_sse          | true                       | live_sse          | live=true
          columns           | n                          | columns           | whole key: id
          columns           | id,nope                    | columns           | nope
          columns           | id,twice                   | columns           | twice
          queryable_columns | n                          | queryable_columns | whole key
          replica           | full                       | replica           | REPLICA IDENTITY FULL;
          log               | some                       | log               | changes_only
          params[2]         | 1                          | params            | from 1
          where             | id IN (SELECT 1)           | where             | Subqueries
          where             | 1 / n = 1                  | where             | 22012
          subset__limit     | 1                          | subset/order_by   | needs an order
          subset__order_by  | n; DROP TABLE items        | subset/order_by   | ;
          subset__where     | true) OR (true             | subset/where      | )
          subset__params    | [1]                        | subset/params     | JSON object
          """)
  void aBadRequestNamesItsParameter(String name, String value, String blamed, String reason) {
    Response response = rig.client("items").get(name, value);

    assertThat(response.status()).as(response.body()).isEqualTo(400);
    assertThat(response.json().at("/errors/" + blamed + "/0").asString(""))
        .as(response.body())
        .contains(reason);
    assertThat(response.header("cache-control")).isEqualTo("no-store");
  }

  @Test
  void onlyAPreflightNeedsNoSecret() {
    ShapeClient client = rig.client("items");
    assertThat(
            Stream.of(
                client.get("secret", null),
                client.get("secret", "wrong"),
                client.send("DELETE", "", "secret", "")))
        .allMatch(response -> response.status() == 401);
    assertThat(client.get("secret", null, "api_secret", ShapeClient.SECRET).status())
        .isEqualTo(200);
    assertThat(client.send("OPTIONS", "", "secret", null).status()).isEqualTo(204);
  }

  @Test
  void aParameterWithTwoValuesIsRefused() {
    var request = rig.client("items", "where", "id = 1").request();
    request.uri(URI.create(request.build().uri() + "&where=true"));
    assertThat(ShapeClient.sendAsync(request).join().body()).contains("more than once");
  }

  @Test
  void wordingsOfOneShapeShareItsLog() {
    assertThat(
            rig.synced(
                    "PUBLIC.items", "where", "n=$1  and ID>2", "params[1]", "1", "columns", "n,id")
                .handle)
        .isEqualTo(
            rig.synced(
                    "items", "where", "n = '1' AND id > 2", "columns", "\"id\", n", "log", "full")
                .handle);
  }

  @Test
  void responsesSayHowTheyMayBeCached() {
    ShapeClient client = rig.client("items");
    Response first =
        ShapeClient.sendAsync(client.request().header("Origin", "https://app.example")).join();
    assertThat(first.header("cache-control")).startsWith("public, max-age=604800");
    assertThat(first.header("access-control-allow-origin")).isEqualTo("https://app.example");
    assertThat(first.header("electric-offset")).isEqualTo("0_0");
    assertThat(first.header("electric-up-to-date")).isNull();
    assertThat(
            ShapeClient.sendAsync(
                    client.request().header("If-None-Match", "other, " + first.header("etag")))
                .join()
                .status())
        .isEqualTo(304);

    client.pull();
    Response timedOut = client.get("live", "true", "cursor", "9999999999");
    assertThat(timedOut.json())
        .singleElement()
        .matches(message -> message.at("/headers/control").asString().equals("up-to-date"));
    assertThat(timedOut.header("electric-offset")).isEqualTo(client.offset);
    assertThat(timedOut.header("electric-has-data")).isEqualTo("false");
    assertThat(timedOut.header("electric-schema")).isNull();
    assertThat(Long.parseLong(timedOut.header("electric-cursor"))).isGreaterThan(9999999999L);
    assertThat(client.get("offset", "999999999999_4").body()).contains("past the end");
  }

  @Test
  void anotherShapesHandleGetsTheRightOne() {
    ShapeClient client = rig.synced("items", "where", "id = 7");
    Response response = client.get("handle", rig.synced("items").handle);
    assertThat(response.status()).isEqualTo(409);
    assertThat(response.header("electric-handle")).isEqualTo(client.handle);
  }

  @Test
  void largeLogsComeInPagesThatNeverChange() {
    String insert = "INSERT INTO big (t) SELECT repeat('x', 1000) FROM generate_series(1, 5000)";
    rig.write(insert);
    ShapeClient client = rig.synced("big");
    rig.write(insert);
    for (int i = 0; i < 40; i++) {
      rig.write("UPDATE big SET t = '" + i + "' WHERE id = 1");
    }
    List<String> offsets = new ArrayList<>(List.of("-1"));
    List<String> closedPages = new ArrayList<>();
    for (Response page = client.get("offset", "-1");
        page.header("electric-up-to-date") == null;
        page = client.get("offset", offsets.getLast())) {
      offsets.add(page.header("electric-offset"));
      closedPages.add(page.body());
    }
    assertThat(offsets).startsWith("-1", "0_0", "0_1", "0_2").hasSize(6);
    assertThat(closedPages).noneMatch(page -> page.contains("\"last\""));

    rig.compact();

    assertThat(offsets.subList(0, 5))
        .map(offset -> client.get("offset", offset).body())
        .isEqualTo(closedPages);
    assertThat(client.pull()).hasSize(5040);
    assertThat(client.rows()).isEqualTo(rig.expected("TABLE big"));
  }

  @Test
  void eventsGoOnFromThePositionOfAnUpToDate() {
    ShapeClient client = rig.synced("live", "where", "n = 2");
    String seen;
    try (Stream<String> lines =
        ShapeClient.lines(client.request("live", "true", "live_sse", "true"))) {
      rig.write("INSERT INTO live (n) VALUES (2), (2)");
      List<JsonNode> events =
          lines
              .filter(line -> line.startsWith("data: "))
              .limit(3)
              .map(line -> JsonMapper.shared().readTree(line.substring(6)))
              .toList();
      assertThat(events).map(event -> event.has("key")).containsExactly(true, true, false);
      seen = events.getLast().at("/headers/global_last_seen_lsn").asString();
    }
    rig.write("INSERT INTO live VALUES (-1, 2)");

    assertThat(client.get("offset", seen + "_0").changes())
        .map(change -> change.at("/value/id").asString())
        .containsExactly("-1");
  }

  @Test
  void aSubsetStaysWithinItsShape() {
    ShapeClient client =
        rig.synced(
            "items", "where", "n = 1 OR n = 2", "log", "changes_only", "queryable_columns", "id,n");
    Response got =
        client.get(
            "subset__where",
            "id < $1 OR id = 9",
            "subset__params",
            "{\"1\":6}",
            "subset__order_by",
            "id DESC",
            "subset__limit",
            "2",
            "subset__offset",
            "1");
    Response posted =
        client.send(
            "POST",
            "{\"subset\":{\"where\":\"id < 6 OR id = 9\",\"order_by\":\"id DESC\",\"limit\":2,\"offset\":1},\"table\":\"live\"}");

    for (Response response : List.of(got, posted)) {
      assertThat(response.json().get("data"))
          .map(row -> row.get("value").toString())
          .containsExactly("{\"id\":\"4\",\"n\":\"1\"}", "{\"id\":\"2\",\"n\":\"2\"}");
      assertThat(response.json().at("/data/0/headers/snapshot_mark"))
          .isEqualTo(response.json().at("/metadata/snapshot_mark"));
      assertThat(response.header("electric-offset")).isEqualTo(client.offset);
      assertThat(response.header("electric-snapshot")).isEqualTo("true");
      assertThat(response.header("electric-has-data")).isEqualTo("true");
      assertThat(response.header("etag")).contains(client.handle);
    }
    assertThat(rig.client("items").get("subset__where", "true").header("electric-offset"))
        .isEqualTo("0_inf");
    assertThat(client.get("subset__where", "pay > 5").status()).isEqualTo(400);
    assertThat(client.get("subset__order_by", "pay").status()).isEqualTo(400);
    assertThat(client.get("subset__where", "true", "handle", "stale").status()).isEqualTo(409);
    assertThat(client.send("POST", "{").status()).isEqualTo(400);
    assertThat(client.send("POST", " ".repeat(Subset.MAX_BODY_BYTES + 1)).status()).isEqualTo(413);
  }

  @Test
  void aSubsetNamesOnlyTheShapesColumnsUnlessOthersAreQueryable() {
    ShapeClient client = rig.synced("items", "columns", "id,n");

    Response refused = client.get("subset__where", "pay > 5");
    assertThat(refused.status()).isEqualTo(400);
    assertThat(refused.body()).contains("pay is not in queryable_columns");
    assertThat(client.get("subset__order_by", "pay").status()).isEqualTo(400);
    assertThat(
            client
                .get("subset__where", "pay > 5", "queryable_columns", "id,n,pay")
                .json()
                .get("data"))
        .hasSize(4);
  }

  /** Row 5 is not in the shape, and each filter raises an error on it alone. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          10 / (pay - 5) = 10            | 6
          id >= 5 AND 10 / (pay - 5) > 0 | 6,9
          id = 3 OR 10 / (pay - 5) = 10  | 3,6
          """)
  void aSubsetRaisesNoErrorOnRowsBeyondItsShape(String filter, String ids) {
    // Postgres tests the cheaper condition first.
    ShapeClient client = rig.synced("items", "where", "abs(abs(abs(abs(abs(abs(n)))))) = 0");

    Response subset = client.get("subset__where", filter, "subset__order_by", "id");

    assertThat(subset.status()).as(subset.body()).isEqualTo(200);
    assertThat(subset.json().get("data"))
        .map(row -> row.at("/value/id").asString())
        .containsExactly(ids.split(","));
  }

  @Test
  void deleteNamesAShapeByHandleOrDefinition() {
    ShapeClient client = rig.synced("items", "where", "id = 8");
    assertThat(client.send("DELETE", "", "handle", rig.synced("items").handle).status())
        .isEqualTo(400);
    assertThat(client.send("DELETE", "", "table", null).status()).isEqualTo(202);
    assertThat(client.send("DELETE", "", "table", null).status()).isEqualTo(404);
    client.refetch();
    assertThat(client.send("DELETE", "", "handle", null).status()).isEqualTo(202);
    assertThat(client.get().status()).isEqualTo(409);
  }

  @Test
  void theSchemaHasAnArraysDeclaredDimensions() {
    JsonNode schema =
        JsonMapper.shared().readTree(rig.client("grids").get().header("electric-schema"));
    assertThat(schema.findValues("dims")).map(JsonNode::asInt).containsExactly(1, 2);
  }

  @Test
  void subsetsThatHangLeaveConnectionsForSnapshots() throws SQLException {
    ShapeClient client = rig.synced("grids", "log", "changes_only");
    try (Connection open = rig.app.dataSource().getConnection();
        Statement locker = open.createStatement()) {
      locker.execute("BEGIN; LOCK grids");
      var hanging =
          Stream.generate(() -> ShapeClient.sendAsync(client.request("subset__where", "true")))
              .limit(8)
              .toList();
      SluiceProcess.eventually()
          .until(() ->
              rig.expected(
                          "SELECT pid FROM pg_locks WHERE NOT granted AND relation = 'grids'::regclass")
                      .size()
                  > 1);

      assertThat(rig.client("items", "where", "id = 4").get().changes()).hasSize(1);
      locker.execute("COMMIT");
      assertThat(hanging).allMatch(subset -> subset.join().status() == 200);
    }
  }

  @Test
  void aChangeSitsAtItsLsnAndOpPosition() {
    rig.write("INSERT INTO notes VALUES (',\"op_position\":9,', '')");
    ShapeClient client = rig.synced("notes");
    // The first row fills a page, and the others take several batches.
    rig.write(
        "INSERT INTO notes SELECT n, repeat('x', CASE n WHEN 1 THEN %d ELSE 9 END) FROM generate_series(1, %d) n"
            .formatted(StoredShape.PAGE_BYTES, 3 * ShapeRig.BATCH_CHANGES));
    rig.write("UPDATE notes SET id = 'moved' WHERE t = ''");
    rig.write("DELETE FROM notes WHERE id = '2'");
    rig.write("DELETE FROM notes WHERE id IN ('3', '4')");

    assertThat(client.get().header("electric-offset")).endsWith("_2");
    List<JsonNode> changes = client.pull();
    assertThat(client.rows()).isEqualTo(rig.expected("TABLE notes"));
    assertThat(client.offset).isEqualTo(offsetOf(changes.getLast()));
    for (int i = 0; i < changes.size(); i++) {
      JsonNode change = changes.get(i);
      boolean meansWholeTransaction = offsetOf(change).endsWith("_0");
      assertThat(client.get("offset", offsetOf(change)).changes())
          .isEqualTo(
              changes.stream()
                  .skip(i + 1)
                  .dropWhile(later ->
                      meansWholeTransaction
                          && later.at("/headers/lsn").equals(change.at("/headers/lsn")))
                  .toList());
    }
  }

  private static String offsetOf(JsonNode change) {
    return change.at("/headers/lsn").asString() + "_" + change.at("/headers/op_position");
  }
}

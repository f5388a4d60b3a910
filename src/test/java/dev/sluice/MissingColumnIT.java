package dev.sluice;

import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.SluiceProcess.Response;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What an operator sees of a condition on a column that its table lacks. */
class MissingColumnIT {
  private static final String CONFIG =
      """
      config: { edition: 3 }
      streams:
        pay:
          auto_subscribe: true
          query: SELECT * FROM salaries WHERE amount > 100 AND kind != 'bonsu'
            AND auth.user_id() IN (SELECT user_id FROM admins WHERE deleted_at IS NULL)
      """;
  private static final String RENAME = "ALTER TABLE admins RENAME deleted_at TO gone_at";
  private static final String CAUSE = "Column not found: deleted_at in public.admins.";
  private static final String HEALTH = "/actuator/health/replication";

  @AutoClose private final TestDatabase source = TestPostgres.shared().newDatabase();
  @AutoClose private final TestDatabase storage = TestPostgres.shared().newDatabase();
  @AutoClose private SluiceProcess service;

  @BeforeEach
  void createTables() {
    source.execute(
        """
        CREATE TYPE kind AS ENUM ('wage', 'bonus');
        CREATE TABLE admins (user_id text PRIMARY KEY, deleted_at date);
        CREATE TABLE salaries (id int PRIMARY KEY, amount numeric, kind kind DEFAULT 'wage');
        INSERT INTO admins VALUES ('ann', NULL); INSERT INTO salaries VALUES (1, 1000.0), (2, 9);
        CREATE PUBLICATION powersync FOR ALL TABLES
        """);
  }

  @Test
  void itIsReportedExplainedAndRefusedUntilTheColumnIsBack() {
    service = SluiceProcess.start(source.uri(), storage.uri());
    service.awaitActive(service.deploy(CONFIG));
    assertThat(review()).singleElement().asString().contains("warning", "Did you mean `bonus`?");
    assertThat(explain("salaries", "2")).contains("`100 < amount` does not hold");
    try (ModelClient ann = ModelClient.of(service, "ann").connect().awaitFirstSync()) {
      assertThat(ann.values("salaries", "amount")).containsExactly("1000.0");

      source.execute(RENAME);

      eventually().untilAsserted(() -> assertThat(ann.values("salaries", "amount")).isEmpty());
      eventually()
          .untilAsserted(() -> assertThat(service.get(HEALTH).body()).contains("DOWN", CAUSE));
      assertThat(service.get("/api/admin/v1/status").body()).contains(CAUSE);
      assertThat(
              service
                  .post("/api/admin/v1/diagnostics", Map.of())
                  .json()
                  .at("/data/active_sync_rules/errors")
                  .toString())
          .containsOnlyOnce(CAUSE);
      assertThat(review()).last().asString().contains("fatal", CAUSE, "line 6");
      assertThat(explain("salaries", "1"))
          .contains("does not get the row. A condition names `deleted_at`");
      assertThat(explain("admins", "ann")).contains("which `public.admins` lacks");
      for (String route :
          List.of("sync-rules/v1/deploy", "sync-rules/v1/reprocess", "admin/v1/reprocess")) {
        Response refused = service.post("/api/" + route, Map.of("content", CONFIG));
        assertThat(refused.status()).as(route).isEqualTo(422);
        assertThat(refused.body()).contains(CAUSE);
      }
      assertThat(service.post("/api/sync-rules/v1/validate", Map.of("content", CONFIG)).body())
          .contains("\"valid\":false", CAUSE);

      source.execute("ALTER TABLE admins RENAME gone_at TO deleted_at");

      eventually().untilAsserted(() -> assertThat(ann.values("salaries", "amount")).hasSize(1));
      eventually().until(() -> service.get(HEALTH).status() == 200);
    }
  }

  @Test
  void aConfigInTheServiceFileStillStarts() {
    source.execute(RENAME);
    String checked = CONFIG + "initial_snapshot_filters: { salaries: { sql: id > 0 } }";
    String settings =
        "sync_config: { content: %s }".formatted(JsonMapper.shared().writeValueAsString(checked));
    service = SluiceProcess.configure(source.uri(), storage.uri(), settings).start();

    eventually()
        .untilAsserted(() -> assertThat(service.get(HEALTH).body()).contains("DOWN", CAUSE));
  }

  private List<JsonNode> review() {
    return service
        .post("/api/admin/v1/validate", Map.of("sync_rules", CONFIG))
        .json()
        .at("/data/errors")
        .valueStream()
        .toList();
  }

  private String explain(String table, String key) {
    return service
        .post("/api/admin/v1/inspect", Map.of("user_id", "ann", "table", table, "key", key))
        .body();
  }
}

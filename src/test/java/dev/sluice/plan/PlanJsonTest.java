package dev.sluice.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.json.PlanJson;
import dev.sluice.sql.Value;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class PlanJsonTest {
  private static final String CONFIG =
      """
      config: {edition: 1, timestamps_iso8601: true, timestamp_max_precision: seconds}
      bucket_definitions: {}
      event_definitions:
        marks:
          payloads:
            - SELECT meta ->> 'a.b' AS v FROM t WHERE seq > 0
      initial_snapshot_filters:
        z: {sql: seq > 1}
        t: {sql: seq > 2}
      """;
  private static final Map<String, Value> ROW =
      Map.of("seq", new Value.Int(1), "meta", Value.Text.of("{\"a\":{\"b\":5}}"));

  private final SyncPlan plan = PlanCompiler.compile(CONFIG, "app").plan();
  private final ObjectNode stored = (ObjectNode) JsonMapper.shared().readTree(PlanJson.write(plan));

  private SyncPlan restore() {
    return PlanJson.read(stored.toString());
  }

  @Test
  void eventsStoredOnlyAsSqlAreCompiledWithTheirOptions() {
    stored.remove("events");
    assertThat(restore()).isEqualTo(plan);
    assertThat(Plans.payloads(restore(), new TableName("app", "t"), ROW))
        .isEqualTo(Map.of("marks", "{\"v\":5}"));
  }

  @Test
  void compiledEventsAreRunWithoutReadingTheirSql() {
    stored.withArray("/event_sql/definitions/0/payloads").set(0, "nonsense");
    assertThat(restore().events()).isEqualTo(plan.events());
    assertThat(restore().tables()).containsExactly(new TablePattern("app", "t"));

    stored.remove("events");
    assertThatThrownBy(this::restore).hasMessageContaining("the event marks does not compile");
  }

  @Test
  void filtersKeepTheirOrderAndMayBeAbsent() {
    assertThat(restore().snapshotFilters()).map(SnapshotFilter::pattern).containsExactly("z", "t");
    stored.remove("snapshot_filters");
    assertThat(restore().snapshotFilters()).isEmpty();
  }

  @Test
  void anUnknownFieldIsIgnoredAndAnUnknownVersionRefused() {
    stored.put("added_later", true);
    assertThat(restore()).isEqualTo(plan);
    stored.put("version", 3);
    assertThatThrownBy(this::restore).hasMessageContaining("format version 3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/events/0/payloads/0/selection/filter",
        "/events/0/payloads/0/payload/legacy",
        "/events/0/payloads/0/payload/type",
        "/snapshot_filters/0/sql",
        "/streams",
        "/version"
      })
  void aFieldThatIsMissingOrOfAnotherKindIsRefused(String path) {
    JsonPointer field = JsonPointer.compile(path);
    var holder = (ObjectNode) stored.at(field.head());
    String name = field.last().getMatchingProperty();
    for (Runnable damage :
        List.<Runnable>of(() -> holder.remove(name), () -> holder.putObject(name))) {
      damage.run();
      assertThatThrownBy(this::restore)
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("is damaged");
    }
  }

  @Test
  void literalsKeepTheirTypeAndEveryDigit() {
    String query =
        "SELECT id, 9e999 AS a, -9e999 AS b, -0.0 AS c, 1.0 AS d, 9007199254740993 AS e, 5e-324 AS f, '1' AS g, '' AS h, NULL AS i FROM t";
    SyncPlan compiled = PlanCompiler.compile(Plans.stream(query), "public").plan();
    assertThat(PlanJson.read(PlanJson.write(compiled))).isEqualTo(compiled);
  }
}

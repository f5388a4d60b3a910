package dev.sluice.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.sql.Value;
import java.util.Map;
import org.junit.jupiter.api.Test;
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
    ((ObjectNode) stored.at("/event_sql/definitions/0/payloads/0")).put("sql", "nonsense");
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
    stored.put("version", 2);
    assertThatThrownBy(this::restore).hasMessageContaining("format version 2");
  }
}

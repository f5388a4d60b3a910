package dev.sluice.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.sluice.plan.MemorySync.SyncedRow;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.run.Resolution;
import dev.sluice.plan.run.SyncRequest;
import dev.sluice.plan.run.UnusableRequestException;
import dev.sluice.sql.Value;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** What the recorded cases leave out, most of it because PowerSync gets it wrong. */
class PlanCompilerTest {
  private static final SyncRequest ANA =
      new SyncRequest("{\"sub\":\"ana\",\"n\":3,\"plan\":\"pro\"}", "{}", true, List.of());

  private static Map<String, Value> row(Object... namesAndValues) {
    var row = new LinkedHashMap<String, Value>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      row.put((String) namesAndValues[i], Sqlite.valueOf(namesAndValues[i + 1]));
    }
    return row;
  }

  private static String buckets(String parameters, String data) {
    return "bucket_definitions:\n  b:\n    parameters: %s\n    data:\n      - %s\n"
        .formatted(parameters, data);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      quoteCharacter = '~',
      textBlock =
          """
          none != 'x' @ 0
          20 NOT BETWEEN NULL AND 9 @ 1
          NOT (2 IN list) @ 0
          NOT (5 IN list) @ 1
          5 NOT IN '[1, null]' @ 1
          5 NOT IN (1, NULL) @ 0
          '0.5' AND 2 IS TRUE @ 1
          CAST(-3.99 AS integer) = -3 @ 1
          typeof(9223372036854775807 + 1) = 'real' @ 1
          length('😀') = 1 @ 1
          list ->> '$[1]' = 2 AND list ->> -1 = 2 @ 1
          list ->> 'length' IS NULL @ 1
          unixepoch('1970-01-01 02:00:00+02') = 0 @ 1
          auth.parameter('n') / 2 = 1 @ 1
          auth.parameter('absent') != 'x' @ 0
          id-1 = 0 AND -id = -1 AND 7 % 4 = 3 AND id IN (1) @ 1
          "we""ird" = 4 @ 1
          1 + 2 || 3 = '33' @ 1
          unixepoch(0) = -210866760000 AND unixepoch(-1) IS NULL @ 1
          FALSE @ 0
          """)
  void conditionsMeanWhatSqlSays(String condition, int rows) {
    var sync = new MemorySync(Plans.compile(Plans.stream("SELECT id FROM t WHERE " + condition)));
    sync.insert(Plans.T, row("id", 1, "none", null, "list", "[1,2]", "we\"ird", 4));
    assertThat(sync.receive(ANA)).hasSize(rows);
  }

  @Test
  void queriesThatFilterAlikeShareBucketsAndLookups() {
    String mine = " IN (SELECT org FROM seats WHERE who = auth.user_id())";
    SyncPlan plan =
        Plans.compile(
            Plans.stream(
                "SELECT * FROM t WHERE a = auth.parameter('n') AND z" + mine,
                "SELECT * FROM u WHERE a" + mine + " AND auth.parameter('n') = z"));
    assertThat(plan.families())
        .singleElement()
        .satisfies(family -> assertThat(family.members()).hasSize(2));
    assertThat(plan.lookups()).hasSize(1);
  }

  @Test
  void aGateKeepsRowsOutOfTheBucketsOfThoseWhoFailIt() {
    var sync =
        new MemorySync(
            Plans.compile(
                Plans.stream(
                    "SELECT id FROM t WHERE id = 1",
                    "SELECT id FROM t WHERE auth.parameter('admin')")));
    sync.insert(Plans.T, row("id", 1));
    sync.insert(Plans.T, row("id", 2));
    assertThat(sync.receive(ANA).keySet()).map(SyncedRow::id).containsExactly("1");
  }

  @Test
  void aJoinIsReadByKeyFromTheRequestInward() {
    SyncPlan plan =
        Plans.compile(
            Plans.stream(
                "SELECT t.* FROM t, boards b, seats s WHERE t.board = b.id AND b.org = s.org AND b.kind = auth.parameter('k') AND s.who = auth.user_id()"));
    assertThat(plan.lookups())
        .map(lookup -> lookup.table().name() + lookup.keys().size())
        .containsExactly("seats1", "boards2");
  }

  @Test
  void malformedRequestDataFailsAStreamAloneButABucketDefinitionsWholeRequest() {
    SyncPlan streams =
        Plans.compile(
            Plans.stream("SELECT * FROM t WHERE a IN auth.parameter('plan')", "SELECT * FROM u"));
    Resolution resolution = new MemorySync(streams).resolve(ANA);
    assertThat(resolution.buckets()).hasSize(1);
    assertThat(resolution.streams().getFirst().errors()).hasSize(1);

    String definition =
        buckets(
            "SELECT a FROM u WHERE a IN request.jwt() ->> 'plan'",
            "SELECT * FROM t WHERE a = bucket.a");
    assertThatThrownBy(() -> new MemorySync(Plans.compile(definition)).resolve(ANA))
        .isInstanceOf(UnusableRequestException.class);
    assertThat(
            new MemorySync(Plans.compile(definition.replace("->>", "->"))).resolve(ANA).buckets())
        .isEmpty();
  }

  @Test
  void aPriorityColumnIsNoParameterOfAJsonEachQuery() {
    SyncPlan plan =
        Plans.compile(
            buckets(
                "SELECT value AS v, 1 AS _priority FROM json_each('[7]')",
                "SELECT * FROM t WHERE a = bucket.v"));
    assertThat(new MemorySync(plan).resolve(ANA).buckets())
        .map(bucket -> bucket.key() + "@" + bucket.priority())
        .containsExactly("[7]@1");
  }

  @ParameterizedTest
  @CsvSource({"2, 0", "0, 2"})
  void aBucketOfTwoParameterQueriesHasTheMoreUrgentPriority(int first, int second) {
    SyncPlan plan =
        Plans.compile(
            buckets(
                "['SELECT request.user_id() AS u, %d AS _priority', 'SELECT ''ana'' AS u, %d AS _priority']"
                    .formatted(first, second),
                "SELECT * FROM t WHERE a = bucket.u"));
    assertThat(new MemorySync(plan).resolve(ANA).buckets())
        .singleElement()
        .satisfies(bucket -> {
          assertThat(bucket.priority()).isZero();
          assertThat(bucket.reasons()).hasSize(1);
        });
  }

  @Test
  void theOrderOfTwoSubqueriesDoesNotChangeThePlan() {
    String orgs = "org IN (SELECT org FROM seats WHERE who = auth.user_id())";
    String kinds = "kind IN (SELECT kind FROM likes WHERE who = auth.user_id())";
    assertThat(Plans.compile(Plans.stream("SELECT * FROM t WHERE " + orgs + " AND " + kinds)))
        .isEqualTo(Plans.compile(Plans.stream("SELECT * FROM t WHERE " + kinds + " AND " + orgs)));
  }

  static Stream<Arguments> refusedConfigs() {
    String mine = "with: {mine: SELECT tag FROM u}\n";
    return Stream.of(
        arguments(
            Plans.stream("SELECT * FROM t WHERE NOT (tags && mine)") + mine,
            6,
            "A subquery can only"),
        arguments(
            Plans.stream("SELECT id, mine && tags AS x FROM t") + mine, 6, "A subquery can only"),
        arguments(Plans.stream("SELECT * FROM t WHERE a = current_schema"), 6, "current_schema"),
        arguments(
            buckets(
                "SELECT a FROM u WHERE tags && request.jwt() -> 'tags'",
                "SELECT * FROM t WHERE a = bucket.a"),
            3,
            "with &&"),
        arguments("config: {edition: 3, storage_version: '2'}\nstreams: {}", 1, "an integer"),
        arguments(Plans.stream("SELECT * FROM t") + "    query: SELECT * FROM u", 3, "not both"),
        arguments("streams:\n  s:\n    priority: 1\n    query: SELECT * FROM t", 4, "Edition 1"));
  }

  @ParameterizedTest
  @MethodSource("refusedConfigs")
  void aFaultIsReportedAtItsLine(String yaml, int line, String cause) {
    assertThat(PlanCompiler.compile(yaml, "public").diagnostics())
        .singleElement()
        .satisfies(found -> {
          assertThat(found.fatal()).isTrue();
          assertThat(found.line()).isEqualTo(line);
          assertThat(found.message()).contains(cause);
        });
  }

  @Test
  void laterParameterQueriesMustSelectEveryName() {
    String yaml =
        buckets(
            "['SELECT 1 AS a, 2 AS b', 'SELECT 1 AS a']",
            "SELECT * FROM t WHERE a = bucket.a AND b = bucket.b");
    assertThat(PlanCompiler.compile(yaml, "public").diagnostics())
        .singleElement()
        .matches(found -> found.fatal() && found.message().contains("same names"));
  }

  @Test
  void aTableMayHaveTheNameOfABucketDefinitionsParameters() {
    assertThat(
            Plans.compile(Plans.stream("SELECT user_parameters.id FROM user_parameters")).tables())
        .containsExactly(new TablePattern("public", "user_parameters"));
  }

  @Test
  void theOrderOfPayloadsCountsOnlyWherePatternsOverlap() {
    String all = "SELECT a FROM \"t%\"";
    String one = "SELECT b FROM t";
    String other = "SELECT c FROM other";
    SyncPlan plan = Plans.compile(Plans.event(one, other, all));
    assertThat(plan.events())
        .isEqualTo(Plans.compile(Plans.event(one, all, other)).events())
        .isNotEqualTo(Plans.compile(Plans.event(all, one, other)).events());
    assertThat(Plans.payloads(plan, Plans.T, row("a", 1, "b", 2)))
        .containsEntry("main", "{\"b\":2}");
  }

  @Test
  void anEventChangesWithTheDefaultSchemaAndTheOptions() {
    String yaml = Plans.event("SELECT a ->> 'b' AS c FROM t");
    List<EventDefinition> events = Plans.compile(yaml).events();
    assertThat(PlanCompiler.compile(yaml, "app").plan().events()).isNotEqualTo(events);
    for (String option :
        List.of("timestamps_iso8601", "fixed_json_extract", "custom_postgres_types")) {
      assertThat(
              Plans.compile(yaml.replace("edition: 3", "edition: 3, " + option + ": false"))
                  .events())
          .isNotEqualTo(events);
    }
  }

  @Test
  void everyRecordedConfigGivesTheSamePlanWithABomCrlfAndTrailingBlanks() throws IOException {
    for (JsonNode one : Cases.read("visibility.jsonl")) {
      String clean = one.get("config").asString();
      String saved = "\ufeff" + clean.replace("\n", " \t \r\n") + "\r\n  \r\n";
      assertThat(PlanCompiler.compile(saved, "public").plan())
          .as(clean)
          .isEqualTo(PlanCompiler.compile(clean, "public").plan());
    }
  }

  @Test
  void aFileAsEditorsSaveItGivesTheSamePlan() {
    String clean =
        "config:\n  edition: 3\nstreams:\n  s:\n    query: |\n      SELECT id -- key\n      FROM t WHERE a = auth.user_id()\n";
    String saved =
        "\ufeff"
            + clean
                .replace("FROM t WHERE a = auth", "from T where A = AUTH")
                .replace("\n", "  \r\n\r\n");
    assertThat(Plans.compile(saved)).isEqualTo(Plans.compile(clean));
  }
}

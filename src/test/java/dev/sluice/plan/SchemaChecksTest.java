package dev.sluice.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.compiler.ColumnType;
import dev.sluice.plan.compiler.Diagnostic;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.compiler.SourceSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaChecksTest {
  private static final Map<String, ColumnType> TYPES = new HashMap<>();

  static {
    for (String column :
        "id int4,flag bool,name text,price numeric,owner uuid,at timestamptz,raw bytea,tags text[]"
            .split(",", -1)) {
      TYPES.put(column.split(" ", -1)[0], new ColumnType(column.split(" ", -1)[1], null));
    }
    TYPES.put("mood", new ColumnType("mood", List.of("sad", "happy")));
  }

  private static List<Diagnostic> check(String yaml) {
    var columns =
        Map.of(
            Plans.T,
            List.copyOf(TYPES.keySet()),
            new TableName("public", "log_1"),
            List.of("id", "secret"),
            new TableName("public", "log_2"),
            List.of("id"));
    return PlanCompiler.compile(
            yaml, "public", new SourceSchema(columns, Map.of(Plans.T, TYPES), true))
        .diagnostics();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT id FROM t WHERE gone IS NOT TRUE                                  | true  | gone in public.t.
          SELECT id FROM t WHERE gone = auth.user_id() OR flag                     | true  | gone in public.t.
          SELECT id FROM t WHERE auth.user_id() IN gone                            | true  | gone in public.t.
          SELECT id FROM t WHERE id IN (SELECT gone FROM log_1)                    | true  | gone in public.log_1.
          SELECT t.id FROM t JOIN log_1 l ON l.id = t.id AND l.gone IS NULL        | true  | gone in public.log_1.
          SELECT id FROM "log_%" WHERE secret IS NULL                              | true  | secret in public.log_2.
          SELECT id, secret FROM "log_%"                                           | false | secret in public.log_2.
          SELECT id, ifnull(gone, 1) AS n FROM t                                   | false | gone in public.t.
          SELECT t.id FROM t, (SELECT id, gone FROM log_1) l WHERE l.id = t.id     | false | gone in public.log_1.
          """)
  void aMissingColumnIsAnErrorOnlyWhereAConditionDependsOnIt(
      String sql, boolean fatal, String cause) {
    assertThat(check(Plans.stream(sql)))
        .singleElement()
        .satisfies(found -> assertThat(found.message()).startsWith("Column not found: " + cause))
        .returns(fatal, Diagnostic::fatal);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{config: {edition: 3}, with: {w: SELECT id FROM t WHERE gone}, streams: {s: {query: SELECT id FROM t WHERE id IN w}}}",
        "{config: {edition: 3}, streams: {}, event_definitions: {e: {payloads: [SELECT id FROM t WHERE gone]}}}",
        "bucket_definitions: {b: {parameters: SELECT gone AS p FROM t, data: [SELECT id FROM t WHERE id = bucket.p]}}",
        "bucket_definitions: {b: {parameters: SELECT id FROM t WHERE gone IS NULL, data: [SELECT id FROM t WHERE id = bucket.id]}}",
        "bucket_definitions: {b: {data: [SELECT id FROM t WHERE gone IS NULL]}}"
      })
  void everyKindOfQueryIsChecked(String yaml) {
    assertThat(check(yaml))
        .singleElement()
        .returns(true, Diagnostic::fatal)
        .returns(yaml.indexOf("gone"), Diagnostic::startOffset);
  }

  @Test
  void aPayloadIsNotCheckedAgainstATableThatAnEarlierOneTakes() {
    assertThat(check(Plans.event("SELECT id FROM log_2", "SELECT id FROM \"log_%\" WHERE secret")))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          id = '1'                          | The other side gives text, so the two are never equal
          NOT '1' <> id                     | never equal
          id IN (1, '2')                    | never equal
          id NOT IN '["1"]'                 | never equal
          ifnull(id, 0) = lower(name)       | never equal
          id = auth.user_id()               | Use CAST(auth.user_id() AS integer)
          id IN (SELECT name FROM t)        | never equal
          CASE id WHEN 'a' THEN 1 END       | never equal
          name > 5                          | the same for every row
          at BETWEEN 1 AND 2                | the same for every row
          flag = 'true'                     | never equal
          flag = 2                          | never equal
          id = 1.5                          | never equal
          id < 3000000000                   | the same for every row
          raw = 'a'                         | gives a blob
          mood != 'hapy'                    | without the label 'hapy', so the two are never equal. Did you mean `happy`?
          mood < 'sad'                      | ordered by the text of its labels
          owner = 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' | never equal
          at = '2024-01-01'                 | never equal
          at > '2024-01-01 12:00:00'        | has a T before the time
          price > '100'                     | ordered as text
          name != NULL                      | Use IS NULL
          """)
  void warnsOfAComparisonThatTheTypesDecide(String condition, String warning) {
    assertThat(check(Plans.stream("SELECT id FROM t WHERE " + condition)))
        .singleElement()
        .returns(false, Diagnostic::fatal)
        .satisfies(found -> assertThat(found.message()).contains(warning));
  }

  @Test
  void soundComparisonsGetNoWarning() {
    String conditions =
        "id = 1.0 AND id > 0.5 AND id = CAST(auth.user_id() AS integer) AND id = auth.parameter('n')"
            + " AND price > 100 AND price = '1.50' AND price = id AND price = name AND flag = TRUE"
            + " AND mood IN ('sad', 'happy') AND ifnull(mood, 'none') != 'none' AND at > '2024-01-01'"
            + " AND owner = auth.user_id() AND name IS NOT NULL AND 'a' IN tags AND tags != '[]'";
    assertThat(check(Plans.stream("SELECT id FROM t WHERE " + conditions))).isEmpty();
  }
}

package dev.sluice.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.compiler.Compilation;
import dev.sluice.plan.compiler.Diagnostic;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.compiler.SourceSchema;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnosticsTest {
  private static List<Diagnostic> diagnose(String yaml) {
    return PlanCompiler.compile(yaml, "public").diagnostics();
  }

  private static String marked(String yaml, Diagnostic found) {
    return yaml.substring(found.startOffset(), found.endOffset());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT id, uper(a) AS b FROM t @ true @ uper @ Did you mean `upper`?
          SELECT * FROM t WHERE a = auth.userid() @ true @ auth.userid() @ Did you mean `auth.user_id`?
          SELECT * FROM t WHERE a NOT LIKE 'x%' @ true @ NOT @ `LIKE` is not supported
          SELECT * FROM t WHERE user = 1 @ true @ user @ write "user"
          SELECT * FROM t WHERE a IN ('x') @ true @ 'x' @ use `=`
          SELECT * FROM t WHERE a = ‘x’ @ true @ ‘ @ straight quotes
          SELECT * FROM t WHERE a\u00a0= 1 @ true @ ~\u00a0~ @ U+00A0
          SELECT * FROM t WHERE a & 1 @ true @ & @ not supported
          SELECT * FROM t WHERE a = 0x1f @ true @ x1f @ decimal
          SELECT * FROM t WHERE a = 'x @ true @ 'x @ never closed
          SELECT * FROM t; SELECT 1 @ true @ SELECT @ one statement
          SELECT * FROM logs_% @ true @ % @ double quotes
          SELECT id, ifnull(a, b, c) AS x FROM t @ true @ ifnull(a, b, c) @ takes 2 arguments, not 3
          SELECT t.* FROM t, json_each(t.a) e WHERE e.atom @ true @ e.atom @ `key` and `value`
          SELECT t.* FROM t, json_each(t.a) e WHERE auth.user_id() IN e.value @ true @ e.value @ another json_each
          SELECT * FROM t WHERE NOT (a IN auth.parameter('b')) @ true @ NOT (a IN auth.parameter('b')) @ cannot be negated
          SELECT * FROM t WHERE a IN (SELECT * FROM u) @ true @ * @ Name its columns
          SELECT a FROM t @ false @ SELECT a FROM t @ AS id
          SELECT id, _table_suffix FROM t @ false @ _table_suffix @ table_suffix()
          SELECT id, datetime(a, '+1 day') AS b FROM t @ false @ '+1 day' @ NULL
          SELECT * FROM t WHERE a = connection.parameter('a') @ false @ connection.parameter('a') @ any value
          """)
  void marksTheCauseAndNamesARemedy(String sql, boolean fatal, String place, String advice) {
    String yaml = Plans.stream(sql);
    Diagnostic found = diagnose(yaml).getFirst();
    assertThat(found.fatal()).isEqualTo(fatal);
    assertThat(marked(yaml, found)).isEqualTo(place);
    assertThat(found.message()).contains(advice, "(line 6, column " + found.column() + ")");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, '😀' AS a,\n      oops(b) AS b FROM t",
        "'SELECT id, ''it''''s'' AS a,\n      oops(b) AS b FROM t'",
        "\"SELECT\\tid,\\n'\\u00e9\\U0001F600\\x20' AS \\\"a\\\", \\\n      oops(b) AS b FROM t\"",
        "| # oops\n      SELECT id,\n\n        oops(b) AS b\n      FROM t",
        "&name !!str >-\n      SELECT id, -- 😀\n\n      oops(b) AS b FROM t"
      })
  void findsThePlaceThroughEveryStyleOfScalar(String scalar) {
    String clean = "# 😀\nconfig: {edition: 3}\nstreams:\n  main:\n    query: " + scalar + "\n";
    for (String yaml : List.of(clean, "\ufeff" + clean.replace("\n", "\r\n"))) {
      Diagnostic found = diagnose(yaml).getFirst();
      assertThat(marked(yaml, found)).isEqualTo("oops");
      assertThat(yaml.lines().toList().get(found.line() - 1).substring(found.column() - 1))
          .startsWith("oops(b)");
    }
  }

  @Test
  void aForbiddenMatchUnderOrIsReported() {
    String yaml = Plans.stream("SELECT * FROM t WHERE shared OR owner != auth.user_id()");
    assertThat(diagnose(yaml))
        .map(found -> marked(yaml, found))
        .containsExactly("owner != auth.user_id()");
  }

  @Test
  void reportsEveryErrorInOnePass() {
    String yaml =
        """
        config: {edition: 3, fixed_json: true}
        streams:
          one:
            auto_subscibe: true
            query: SELECT id, f(a) AS a, g(b) AS b FROM t WHERE u.c
          two:
            priority: 7
            query: SELECT FORM t
        event_definitions:
          marks: {payloads: [SELECT a FROM t WHERE a = auth.user_id()]}
        """;
    assertThat(diagnose(yaml))
        .map(found -> marked(yaml, found))
        .containsExactly(
            "fixed_json", "auto_subscibe", "f", "g", "u", "7", "FORM", "auth.user_id()");
  }

  @Test
  void rendersTheLineWithACaret() {
    String yaml = "config: {edition: 3}\r\nstreams:\r\n  main: {qeury: x, queries: []}\r\n";
    assertThat(diagnose(yaml).getFirst().render("sync.yaml", yaml))
        .isEqualTo(
            """
            sync.yaml:3:10: error: Unknown key `qeury`. Did you mean `query`?
             3 |   main: {qeury: x, queries: []}
               |          ^^^^^\
            """);
  }

  @Test
  void namesTheNearestTableAndColumnOfTheSource() {
    String yaml = Plans.stream("SELECT id, ownerid FROM t", "SELECT * FROM todo");
    var columns =
        Map.of(Plans.T, List.of("id", "ownerId"), new TableName("public", "todos"), List.of("id"));
    assertThat(
            PlanCompiler.compile(yaml, "public", new SourceSchema(columns, Map.of(), true))
                .diagnostics())
        .map(Diagnostic::message)
        .containsExactly(
            "Column not found: ownerid in public.t. Did you mean `ownerId`? (line 6, column 21)",
            "Table not found: public.todo. Did you mean `todos`? (line 7, column 24)");
  }

  @Test
  void aDamagedConfigNeverCrashesTheCompiler() {
    var dice = new Dice(0);
    var random = new RandomQueries(dice);
    List<String> samples =
        List.of(
            random.config(List.of(random.query(), random.query())),
            Plans.event("SELECT *, CASE WHEN a THEN E'\\n' END b FROM \"t%\" WHERE a IN '[1]'"),
            "bucket_definitions:\n  a: &a\n    parameters: |\n      SELECT a, 1 AS _priority FROM u WHERE b IN token_parameters.b\n    data: ['SELECT * FROM t WHERE bucket.a IN c']\n  b: *a\ninitial_snapshot_filters: {t: {sql: a > $$x$$}}");
    for (int i = 0; i < 10_000; i++) {
      var yaml = new StringBuilder(dice.pick(samples));
      for (int edits = 1 + dice.below(2); edits > 0; edits--) {
        int at = dice.below(yaml.length());
        yaml.replace(
            at,
            at + dice.below(9),
            dice.pick(
                "", "", " ", "\n", "\r", "\t", "'", "\"", "\\", "\\U", "(", ")", ",", ".", "*",
                ": ", "- ", "[", "!", "&", "<<: ", "---\n", "😀", "\0", " NOT ", " 1 "));
      }
      String text = yaml.toString();
      Compilation compiled = PlanCompiler.compile(text, "public");
      assertThat(compiled.plan() != null || !compiled.diagnostics().isEmpty()).as(text).isTrue();
      compiled.diagnostics().forEach(found -> assertThat(found.render("f", text)).endsWith("^"));
    }
  }

  @Test
  void pointsOutANoBreakSpaceThatChangesTheYaml() {
    assertThat(diagnose("config:\n  edition:\u00a03\nstreams: {}").getFirst().message())
        .contains("must be a map", "U+00A0");
  }
}

package dev.sluice.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.compiler.Diagnostic;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.json.PlanJson;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How queries that fill one client table are ranked, and when that draws a warning. */
class QueryOrderTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT id, a FROM t          | SELECT id, a, b FROM t                      | 1 | false | true
          SELECT * FROM t              | SELECT *, NULL AS pay FROM t                | 1 | false | true
          SELECT id, a FROM t          | SELECT a, id FROM t WHERE b                 | 0 | false | false
          SELECT * FROM t WHERE a      | SELECT * FROM t WHERE b = auth.user_id()    | 0 | false | false
          SELECT id, a FROM t          | SELECT id, b FROM u                         | 0 | false | false
          SELECT id, a FROM t          | SELECT id, b FROM t AS u                    | 0 | false | false
          SELECT * FROM t              | SELECT * FROM u AS t                        | 1 | true  | false
          SELECT id, a FROM t          | SELECT b AS id, a FROM t                    | 1 | true  | true
          SELECT id FROM "t%"          | SELECT id, a FROM t1                        | 1 | true  | true
          SELECT id FROM t1            | SELECT id, a FROM "t%"                      | 1 | true  | true
          SELECT id FROM "%".t         | SELECT id, a FROM "%".t                     | 1 | false | true
          """)
  void theSecondQuery(String first, String second, int level, boolean byId, boolean warns) {
    String yaml = Plans.stream(first, second);

    assertThat(ranks(yaml).getLast()).isEqualTo(new RowProjection.Rank(level, byId));
    assertThat(warnings(yaml))
        .hasSize(warns ? 1 : 0)
        .allSatisfy(warning -> {
          assertThat(warning.line()).isEqualTo(7);
          assertThat(warning.message()).contains("line 6");
        });
  }

  @Test
  void queriesThatAgreeAreNotMergedAcrossOneThatDiffers() {
    assertThat(
            ranks(
                Plans.stream(
                    "SELECT id FROM t WHERE a", "SELECT id, x FROM t", "SELECT id FROM t WHERE b")))
        .map(RowProjection.Rank::level)
        .containsExactly(0, 1, 2);
  }

  @Test
  void streamsAndBucketDefinitionsRankInTheOrderOfTheFile() {
    String streams = "streams:\n  s: {query: 'SELECT id, a FROM t'}\n";
    String buckets = "bucket_definitions:\n  b: {data: ['SELECT id, b FROM t']}\n";

    assertThat(highestFamily("config: {edition: 2}\n" + streams + buckets)).isEqualTo("b");
    assertThat(highestFamily("config: {edition: 2}\n" + buckets + streams)).startsWith("s");
  }

  @Test
  void onlyAPlanWithRanksIsOfAFormatThatTheFirstReleaseRefuses() {
    assertThat(PlanJson.write(Plans.compile(Plans.stream("SELECT id FROM t", "SELECT * FROM t"))))
        .startsWith("{\"version\":2,");
    assertThat(PlanJson.write(Plans.compile(Plans.stream("SELECT id FROM t", "SELECT * FROM u"))))
        .startsWith("{\"version\":1,");
  }

  private static String highestFamily(String yaml) {
    return Plans.compile(yaml).families().stream()
        .max(Comparator.comparingInt(family -> family.members().getFirst().rank().level()))
        .orElseThrow()
        .name();
  }

  private static List<RowProjection.Rank> ranks(String yaml) {
    return Plans.compile(yaml).families().stream()
        .flatMap(family -> family.members().stream())
        .map(RowProjection::rank)
        .toList();
  }

  private static List<Diagnostic> warnings(String yaml) {
    return PlanCompiler.compile(yaml, "public").diagnostics().stream()
        .filter(found -> found.message().contains("other columns"))
        .toList();
  }
}

package dev.sluice.sql.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.Dice;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.SqlException;
import dev.sluice.testing.Fuzz;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WhereFuzzTest {
  private final RecordedClauses recorded;
  private final Dice dice = new Dice(1);

  WhereFuzzTest() throws IOException {
    recorded = new RecordedClauses();
  }

  @Test
  void clauses() {
    Fuzz.text(
        recorded.written(),
        5000,
        SqlException.class,
        text -> compileAndRun(text, text.contains("$1") ? Map.of(1, "1") : Map.of()));
  }

  static Stream<String> types() {
    return RandomClauses.VALUES.keySet().stream()
        .filter(type -> !type.matches("text|varchar|char.*|jsonb|item_status"));
  }

  /**
   * Each type has a parser, which reads a constant when compiling and a row's text when running.
   */
  @ParameterizedTest
  @MethodSource("types")
  void values(String type) {
    WhereClause cast = compile("name::%s = name::%s".formatted(type, type));
    Fuzz.text(
        RandomClauses.VALUES.get(type),
        400,
        SqlException.class,
        text -> {
          if (cast != null) {
            run(cast, _ -> text);
          }
          compileAndRun("$1::" + type + " IS NULL OR done", Map.of(1, text));
        });
  }

  /** Null for a cast that depends on a setting. */
  private WhereClause compile(String clause) {
    try {
      return recorded.compile(clause, Map.of());
    } catch (SqlException _) {
      return null;
    }
  }

  @Test
  void names() {
    List<String> lists = List.of("id, \"Due \"\"Date\"\"\", É", "public.\"T\"");
    Fuzz.text(
        lists,
        2000,
        SqlException.class,
        text -> {
          List<String> names = Identifiers.list(text);
          assertThat(Identifiers.list(names.stream().map(Identifiers::quote).collect(joining(","))))
              .isEqualTo(names);
        });
    Fuzz.text(
        lists,
        2000,
        SqlException.class,
        text -> assertThat(Identifiers.qualified(text)).hasSizeBetween(1, 2));
    Fuzz.text(
        List.of("id DESC NULLS LAST, \"B\" asc"),
        2000,
        SqlException.class,
        text ->
            assertThat(Identifiers.orderBy(text, Set.of("id", "B")).split(", ", -1))
                .allMatch(key -> key.matches("\"(id|B)\"( DESC)?( NULLS (FIRST|LAST))?")));
  }

  private void compileAndRun(String text, Map<Integer, String> params) {
    WhereClause clause = recorded.compile(text, params);
    // What is printed is stored and sent to Postgres.
    assertThat(compile(clause.sql())).isEqualTo(clause);
    run(clause, recorded.byName(recorded.mixedRow(dice)));
  }

  private static void run(WhereClause clause, Function<String, String> row) {
    try {
      WireRows.matches(clause, row);
    } catch (EvaluationException e) {
      assertThat(e.getMessage()).isNotBlank();
    }
  }
}

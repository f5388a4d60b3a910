package dev.sluice.sql.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import dev.sluice.sql.SqlException;
import dev.sluice.sql.Value;
import dev.sluice.sql.postgres.TypedColumn.Collation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WhereClauseTest {
  private static List<TypedColumn> columns(Collation collation) {
    var columns = new ArrayList<TypedColumn>();
    for (String column :
        "n int4,price numeric,done bool,name text,tags text[],status status,at timestamptz"
            .split(",", -1)) {
      String[] parts = column.split(" ", 2);
      columns.add(WireRows.column(parts[0], parts[1], collation));
    }
    columns.add(WireRows.column("code", "text", Collation.BYTEWISE));
    columns.add(
        new TypedColumn("pair", "pair", TypedColumn.Kind.COMPOSITE, false, -1, collation, false));
    return columns;
  }

  private static WhereClause compile(String text, String... params) {
    Map<Integer, String> numbered =
        IntStream.range(0, params.length)
            .boxed()
            .collect(Collectors.toMap(i -> i + 1, i -> params[i]));
    return WhereClause.compile(text, numbered, columns(Collation.BYTEWISE));
  }

  private static String repeated(int count, String separator, String format) {
    return IntStream.range(0, count).mapToObj(format::formatted).collect(joining(separator));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          N=-7 /* why */ and(DONE)          | (("n" = (-7)) AND "done")
          ((done or n!=1) or n notnull)     | ("done" OR ("n" <> 1) OR ("n" IS NOT NULL))
          done                              | ("done")
          cast(n as bigint) not in(1,2)     | (("n"::int8) NOT IN (1, 2))
          at>timestamp with time zone'2024-01-01' | ("at" > ('2024-01-01'::timestamptz))
          name = $$it's$$ -- comment        | ("name" = 'it''s')
          n = 1 - -1                        | ("n" = (1 - (-1)))
          """)
  void printsOneSpelling(String text, String sql) {
    assertThat(compile(text).sql()).isEqualTo(sql);
  }

  @Test
  void noClausePassesEveryRow() {
    WhereClause none = WhereClause.compile(null, Map.of(), List.of());
    assertThat(none.filter()).isEqualTo(Expr.Literal.TRUE);
    assertThat(compile(none.sql())).isEqualTo(none);
  }

  @ParameterizedTest
  @ValueSource(strings = {"' OR true --", "\\' OR true --", "a\\", "$1", "?", "two\nlines", "😀"})
  void aParameterStaysText(String value) {
    WhereClause stored = compile(compile("name = $1", value).sql());
    assertThat(stored.filter())
        .isEqualTo(
            Expr.call(
                Operator.EQUAL,
                new Expr.Column(0, "name"),
                new Expr.Literal(Value.Text.of(value))));
    assertThat(stored.columns()).containsExactly("name");
  }

  @Test
  void refusesFaultyParameters() {
    assertThatThrownBy(() -> compile("name = $1", "a\0b")).hasMessageContaining("U+0000");
    assertThatThrownBy(
            () -> WhereClause.compile("n = $2", Map.of(2, "1"), columns(Collation.BYTEWISE)))
        .hasMessageContaining("1 is missing");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          n = 1 + 2                  | EQUAL
          done                       | EQUAL
          n > 2 AND true             | LESS
          price BETWEEN 1 AND 2.5    | BETWEEN
          price IN (1, 2.0)          | IN_LIST
          n = ANY('{1,2}')           | IN_LIST
          'a' = ANY(tags)            | IN_ARRAY
          '{a}' <@ tags              | ARRAY_CONTAINS
          tags && ARRAY['a', 'b']    | ARRAY_OVERLAPS
          name ILIKE 'A%'            | LIKE
          at IS NULL                 | IS_NULL
          """)
  void lowersToOneTestOfAColumnThatAnIndexCanServe(String text, Operator operator) {
    Expr.Call call = (Expr.Call) compile(text).filter();
    assertThat(call.operator()).isEqualTo(operator);
    assertThat(call.arguments())
        .filteredOn(operand -> !(operand instanceof Expr.Literal))
        .hasSize(1);
  }

  @Test
  void equalValuesHaveEqualKeys() {
    assertThat(compile("price = 10").filter()).isEqualTo(compile("'10.00' = price").filter());
  }

  @Test
  void constantsThatPrintDifferentlyStayApart() {
    WhereClause either = compile("(price * 1.0)::text = name OR (price * 1.00)::text = name");
    for (String name : List.of("2.0", "2.00")) {
      assertThat(WireRows.matches(either, Map.of("price", "2", "name", name)::get)).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                          | Expected a value
          n                           | Expected bool, but this is int4
          n = 1 = done                | cannot be chained
          items.n = 1                 | by itself
          name = "apple"              | no such column
          name = 5                    | no operator = for (text, int4)
          pg_sleep(9) IS NULL         | no function pg_sleep
          status = 'open'             | status::text
          pair IS NULL                | composite
          at < now()                  | clock
          at < 'today'                | not a valid date
          at < '01/02/2024'           | not a valid date
          at AT TIME ZONE 'IST' IS NULL | time zone must be
          price ^ 0.3 > 1             | exponent
          name LIKE 'a\\'             | lone backslash
          name = E'\\xe9'             | escape
          n = 1 / 0                   | Division by zero
          EXISTS (SELECT 1)           | Subqueries
          n = ANY(ARRAY(SELECT 1))    | Subqueries
          n IN (VALUES (1))           | Subqueries
          CASE WHEN done THEN true END | CASE is not supported
          done) OR (true              | nothing more
          """)
  void refusesWithTheReason(String text, String reason) {
    assertThatThrownBy(() -> compile(text))
        .isInstanceOf(SqlException.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          name IN ('a', 'b')            | DETERMINISTIC
          name LIKE 'a%'                | DETERMINISTIC
          tags @> '{a}'                 | DETERMINISTIC
          code < 'a' AND code ILIKE 'é' | NONDETERMINISTIC
          name ILIKE 'a%'               | SIMPLE_CASE
          code = upper('é')             | SIMPLE_CASE
          name < 'a'                    | CODE_POINT
          n::text < '5'                 | CODE_POINT
          greatest(name, 'a') = 'a'     | CODE_POINT
          tags < '{a}'                  | CODE_POINT
          code < name                   | BYTEWISE
          """)
  void takesTextOperationsOnlyWhereTheyAreExact(String text, Collation loosest) {
    for (Collation collation : Collation.values()) {
      if (collation.compareTo(loosest) <= 0) {
        assertThat(WhereClause.compile(text, Map.of(), columns(collation)).sql())
            .isEqualTo(compile(text).sql());
      } else {
        assertThatThrownBy(() -> WhereClause.compile(text, Map.of(), columns(collation)))
            .hasMessageMatching(".*(locale|collation).*");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "c, C, POSIX, true, BYTEWISE",
    "c, C.UTF-8, C.UTF-8, true, CODE_POINT",
    "c, C, en_US.UTF-8, true, CODE_POINT",
    "c, en_US.utf8, en_US.utf8, true, SIMPLE_CASE",
    "c, tr_TR.utf8, tr_TR.utf8, true, DETERMINISTIC",
    "i, C, C, true, DETERMINISTIC",
    "i, '', '', false, NONDETERMINISTIC"
  })
  void classifiesCollations(
      char provider, String collate, String ctype, boolean deterministic, Collation expected) {
    assertThat(Collation.of(provider, collate, ctype, deterministic)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "status = 'open'",
        "status IN ('open', 'draft')",
        "status = ANY('{open}')",
        "status > 'draft'",
        "name < 'a'",
        "name ILIKE 'é%'"
      })
  void aSubsetMayUseWhatOnlyPostgresCanEvaluate(String text) {
    List<TypedColumn> columns = columns(Collation.DETERMINISTIC);
    assertThatThrownBy(() -> WhereClause.compile(text, Map.of(), columns))
        .isInstanceOf(SqlException.class);
    assertThat(WhereClause.compileSubset(text, Map.of(), columns).columns()).hasSize(1);
  }

  static Stream<Arguments> pastALimit() {
    return Stream.of(
        Arguments.argumentSet("length", "name = '" + "x".repeat(WhereClause.MAX_LENGTH) + "'"),
        Arguments.argumentSet("a repeated parameter", "name IN (" + "$1,".repeat(9000) + "$1)"),
        Arguments.argumentSet("parentheses", "(".repeat(100_000)),
        Arguments.argumentSet("prefixes", "NOT ".repeat(100_000)),
        Arguments.argumentSet("brackets", "ARRAY" + "[".repeat(100_000)),
        Arguments.argumentSet("a chain", "n" + " + 1".repeat(100_000)),
        Arguments.argumentSet("casts", "n" + "::int4".repeat(100_000)),
        Arguments.argumentSet("a list", "n IN (" + repeated(10_001, ",", "%d") + ")"),
        Arguments.argumentSet("an array", "n = ANY('{" + repeated(10_001, ",", "%d") + "}')"),
        Arguments.argumentSet("an exponent", "price = 1e99999"),
        Arguments.argumentSet("digits", "price = 0." + "1".repeat(1001)),
        Arguments.argumentSet("a power", "price = 10.0 ^ 5000"),
        Arguments.argumentSet(
            "copied operands",
            "(".repeat(60) + "done" + " BETWEEN SYMMETRIC done AND true)".repeat(60)),
        Arguments.argumentSet(
            "doubling text", "ARRAY[".repeat(40) + "name" + "]::text".repeat(40) + " = ''"));
  }

  @ParameterizedTest
  @MethodSource
  void pastALimit(String text) {
    assertThatThrownBy(() -> compile(text, "x".repeat(500_000)))
        .isInstanceOf(SqlException.class)
        .hasMessageContaining("the limit of");
  }

  static Stream<Arguments> atALimit() {
    return Stream.of(
        Arguments.argumentSet("a list", "n IN (" + repeated(10_000, ",", "%d") + ")"),
        Arguments.argumentSet("alternatives", repeated(40_000, " OR ", "n = %d")),
        Arguments.argumentSet("parentheses", "(".repeat(190) + "n = 0" + " OR n = 7)".repeat(190)),
        Arguments.argumentSet("prefixes", "- ".repeat(Node.MAX_DEPTH - 2) + "(n * -1) < 0"),
        Arguments.argumentSet("a chain", "n" + " + -1".repeat(Node.MAX_DEPTH - 1) + " < 0"));
  }

  @ParameterizedTest
  @MethodSource
  void atALimit(String text) {
    WhereClause clause = compile(text);
    assertThat(compile(clause.sql())).isEqualTo(clause);
    assertThat(WireRows.matches(clause, _ -> "7")).isTrue();
  }

  @Test
  void likeDoesNotTryEveryWayToMatch() {
    WhereClause clause = compile("name LIKE $1", "%a".repeat(200) + "b");
    assertThat(WireRows.matches(clause, _ -> "a".repeat(5000))).isFalse();
    assertThat(WireRows.matches(clause, _ -> "a".repeat(5000) + "b")).isTrue();
  }
}

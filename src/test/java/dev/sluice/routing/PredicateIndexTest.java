package dev.sluice.routing;

import static dev.sluice.routing.Filters.candidates;
import static dev.sluice.routing.Filters.column;
import static dev.sluice.routing.Filters.row;
import static dev.sluice.routing.Filters.test;
import static dev.sluice.sql.Operator.AND;
import static dev.sluice.sql.Operator.ARRAY_CONTAINS;
import static dev.sluice.sql.Operator.ARRAY_OVERLAPS;
import static dev.sluice.sql.Operator.BETWEEN;
import static dev.sluice.sql.Operator.EQUAL;
import static dev.sluice.sql.Operator.IN_ARRAY;
import static dev.sluice.sql.Operator.IN_JSON;
import static dev.sluice.sql.Operator.IN_JSON_ARRAY;
import static dev.sluice.sql.Operator.IN_LIST;
import static dev.sluice.sql.Operator.IS;
import static dev.sluice.sql.Operator.IS_NULL;
import static dev.sluice.sql.Operator.JSON_VALUE;
import static dev.sluice.sql.Operator.LESS;
import static dev.sluice.sql.Operator.LESS_OR_EQUAL;
import static dev.sluice.sql.Operator.LIKE;
import static dev.sluice.sql.Operator.LOWER;
import static dev.sluice.sql.Operator.NOT;
import static dev.sluice.sql.Operator.NOT_EQUAL;
import static dev.sluice.sql.Operator.OR;
import static dev.sluice.sql.Operator.OVERLAPS;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Row;
import dev.sluice.sql.Value;
import dev.sluice.sql.postgres.RecordedClauses;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PredicateIndexTest {
  private static final Expr X = column(0);
  private static final Expr UNINDEXABLE = test(NOT_EQUAL, X, "never");

  private final PredicateIndex<String> index = new PredicateIndex<>();

  /** A filter, a value that passes it, and one for which the index must rule it out. */
  static Stream<Arguments> indexedTests() {
    return Stream.of(
        arguments(test(EQUAL, X, 1), 1.0, "1"),
        arguments(test(EQUAL, 0, X), -0.0, 0.5),
        arguments(test(EQUAL, X, 9007199254740992.0), 9007199254740992L, 9007199254740993L),
        arguments(test(EQUAL, test(LOWER, X), "a"), "A", "b"),
        arguments(test(EQUAL, test(JSON_VALUE, X, "k"), 2), "{\"k\":2}", "{\"k\":3}"),
        arguments(test(EQUAL, X, List.of(1, 2)), List.of(1, 2), List.of(2, 1)),
        arguments(test(IS, X, "a"), "a", null),
        arguments(test(IN_LIST, X, "a", null, "b"), "b", "c"),
        arguments(test(IS_NULL, X), null, 0),
        arguments(test(NOT, test(IS_NULL, X)), 0, null),
        arguments(X, "7 wonders", 0),
        arguments(test(NOT, X), 0, null),
        arguments(test(LESS, X, 5), 4.5, 6),
        arguments(test(LESS_OR_EQUAL, 5, X), "text", 4),
        arguments(test(BETWEEN, X, 1, 3), 3, 3.5),
        arguments(test(AND, test(LESS, 1, X), test(LESS, X, 3)), 2, 0),
        arguments(test(AND, test(LESS, 1, X), test(LESS, X, 3)), 2, 4),
        arguments(test(LIKE, X, "a\\%b_%"), "a%b😀", "a%c"),
        arguments(test(LIKE, X, "a\\_"), "a_", "a_b"),
        arguments(test(OR, test(EQUAL, X, 1), test(LESS, 9, X)), 10, 2),
        arguments(test(AND, test(IN_LIST, X, 1, 2), UNINDEXABLE), 2, 3),
        arguments(test(AND, test(OR, test(IS_NULL, X), test(EQUAL, X, 1)), UNINDEXABLE), 1, 2),
        arguments(test(IN_ARRAY, X, List.of(1, 2)), 2, 3),
        arguments(test(IN_ARRAY, 2, X), List.of(1, 2), List.of(1)),
        arguments(test(ARRAY_CONTAINS, X, List.of(1, 2)), List.of(3, 2, 1), List.of(3)),
        arguments(test(ARRAY_CONTAINS, List.of(1, 2), X), List.of(), List.of(3)),
        arguments(test(ARRAY_OVERLAPS, List.of(1, 2), X), List.of(2, 3), List.of(3)),
        arguments(test(IN_JSON, X, "[1,\"a\"]"), "a", "b"),
        arguments(test(IN_JSON, 1, X), "{\"k\":1.0}", "[2]"),
        arguments(test(IN_JSON_ARRAY, "a", X), "[\"a\"]", "[]"),
        arguments(test(OVERLAPS, X, "[1,2]"), "[2,3]", "[3]"));
  }

  @ParameterizedTest
  @MethodSource
  void indexedTests(Expr filter, Object passing, Object ruledOut) {
    addThrice(filter);
    assertThat(filter.holds(row(passing))).isTrue();
    assertThat(candidates(index, row(passing))).hasSize(3);
    assertThat(candidates(index, row(ruledOut))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "qty = 5",
        "price = 10",
        "score = 2.5",
        "due = '2024-02-29'",
        "span = '24 hours'",
        "code = 'ab'",
        "status::text = 'open'",
        "done",
        "owner IN ('a0000000-0000-4000-8000-000000000001', NULL)",
        "region = ANY('{eu,ap}')",
        "qty = 5 OR region = 'us'",
        "lower(name) = 'apple'",
        "note IS NULL",
        "note IS NOT NULL",
        "tags @> '{a}'",
        "'a' = ANY(tags)",
        "nums && '{1,10}'",
        "name LIKE 'ap%'",
        "label LIKE 're%'",
        "price BETWEEN 9 AND 10",
        "created_at >= '2024-02-01 00:00Z' AND created_at <= '2024-03-01 00:00Z'"
      })
  void aShapesClauseIsReportedOnlyForItsRows(String clause) throws IOException {
    var recorded = new RecordedClauses();
    Expr filter = recorded.filter(clause);
    addThrice(filter);
    Map<Boolean, List<List<Value>>> rows =
        recorded.rows().stream().collect(groupingBy(row -> filter.holds((Row) row::get)));
    assertThat(rows.get(true)).allMatch(row -> candidates(index, row::get).size() == 3);
    assertThat(rows.get(false)).allMatch(row -> candidates(index, row::get).isEmpty());
  }

  @Test
  void aMalformedSubjectLeavesTheErrorToEachFilter() {
    Expr member = test(JSON_VALUE, X, "k");
    index.add(test(EQUAL, member, 1), "key");
    index.add(test(LESS, member, 1), "range");
    index.add(test(EQUAL, X, 1), "other subject");
    assertThat(candidates(index, row("{"))).containsExactlyInAnyOrder("key", "range");
  }

  @Test
  void aSecondRemovalSparesTheEntryThatTookItsPlace() {
    addThrice(test(EQUAL, X, 0));
    PredicateIndex.Entry<String> first = index.add(test(EQUAL, X, 1), "first");
    index.remove(first);
    index.add(test(EQUAL, X, 1), "second");
    index.remove(first);
    assertThat(candidates(index, row(1))).containsExactly("second");
  }

  @Test
  void twoFiltersAreReportedWithoutReadingTheRow() {
    index.add(test(EQUAL, X, 1), "a");
    index.add(test(EQUAL, X, 2), "b");
    assertThat(candidates(index, row())).containsExactlyInAnyOrder("a", "b");
  }

  private void addThrice(Expr filter) {
    for (String name : List.of("a", "b", "c")) {
      index.add(filter, name);
    }
  }
}

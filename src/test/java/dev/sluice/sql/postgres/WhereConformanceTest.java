package dev.sluice.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.SqlException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;

/** Evaluates the recorded clauses on the recorded rows, with no database. */
class WhereConformanceTest {
  @TestFactory
  Stream<DynamicTest> recordedClauses() throws IOException {
    List<JsonNode> lines = RecordedClauses.lines();
    JsonNode tables = lines.getFirst().get("tables");
    return lines.stream()
        .skip(1)
        .map(one ->
            DynamicTest.dynamicTest(
                one.get("where").asString(),
                () -> check(one, tables.get(one.get("table").asString()))));
  }

  private static void check(JsonNode one, JsonNode table) {
    List<TypedColumn> columns = RecordedClauses.columns(table);
    Map<Integer, String> params = RecordedClauses.params(one);
    Supplier<WhereClause> compile =
        () -> WhereClause.compile(one.get("where").asString(), params, columns);
    if (one.get("where").asString().contains("SELECT")
        && one.get("group").asString().equals("subquery")) {
      assertThatThrownBy(compile::get)
          .isInstanceOf(SqlException.class)
          .hasMessageContaining("Subqueries");
      return;
    }
    if (one.has("refuse") || one.at("/error/when").asString("").equals("compile")) {
      assertThatThrownBy(compile::get).isInstanceOf(SqlException.class);
      return;
    }
    WhereClause clause;
    try {
      clause = compile.get();
    } catch (SqlException refused) {
      assertThat(one.get("electric").asString()).as(refused.getMessage()).isEqualTo("no");
      return;
    }
    assertThat(WhereClause.compile(clause.sql(), Map.of(), columns)).isEqualTo(clause);
    if (one.has("error")) {
      assertThatThrownBy(() -> keys(clause, table)).isInstanceOf(EvaluationException.class);
    } else {
      assertThat(keys(clause, table))
          .isEqualTo(one.get("keys").valueStream().map(JsonNode::asString).toList());
    }
  }

  private static List<String> keys(WhereClause clause, JsonNode table) {
    return table
        .get("rows")
        .valueStream()
        .filter(row -> WireRows.matches(clause, name -> row.get(name).stringValue()))
        .map(row -> row.get("id").asString())
        .toList();
  }
}

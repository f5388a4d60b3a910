package dev.sluice.sql.postgres;

import static java.util.stream.Collectors.toMap;

import dev.sluice.plan.Dice;
import dev.sluice.sql.Expr;
import dev.sluice.sql.SqlException;
import dev.sluice.sql.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The recorded where clauses on the table {@code items}, and its rows. */
public final class RecordedClauses {
  private final List<JsonNode> lines = lines();
  private final JsonNode items = lines.getFirst().at("/tables/items");
  private final List<TypedColumn> columns = columns(items);
  private final List<String> names = columns.stream().map(TypedColumn::name).toList();
  private final List<List<Value>> rows =
      items
          .get("rows")
          .valueStream()
          .map(row ->
              names.stream()
                  .map(name ->
                      row.get(name).isNull() ? Value.NULL : Value.Text.of(row.get(name).asString()))
                  .toList())
          .toList();

  public RecordedClauses() throws IOException {}

  /** The fixture, then the cases. */
  public static List<JsonNode> lines() throws IOException {
    return Files.readAllLines(Path.of("src/test/resources/conformance/shape-where.jsonl")).stream()
        .map(JsonMapper.shared()::readTree)
        .toList();
  }

  static List<TypedColumn> columns(JsonNode table) {
    return table
        .get("types")
        .propertyStream()
        .map(type ->
            WireRows.column(
                type.getKey(), type.getValue().asString(), TypedColumn.Collation.BYTEWISE))
        .toList();
  }

  static Map<Integer, String> params(JsonNode one) {
    return one.path("params")
        .propertyStream()
        .collect(
            toMap(param -> Integer.valueOf(param.getKey()), param -> param.getValue().asString()));
  }

  WhereClause compile(String clause, Map<Integer, String> params) {
    return WhereClause.compile(clause, params, columns);
  }

  /** The clauses that compile, with their parameters filled in. */
  public List<String> accepted() {
    var accepted = new ArrayList<String>();
    for (JsonNode one : lines.subList(1, lines.size())) {
      try {
        accepted.add(compile(one.get("where").asString(), params(one)).sql());
      } catch (SqlException _) {
        // The conformance test checks which are refused.
      }
    }
    return accepted;
  }

  List<String> written() {
    return lines.stream().skip(1).map(one -> one.get("where").asString()).toList();
  }

  /** The clause as it reads one of the {@link #rows}. */
  public Expr filter(String clause) {
    return compile(clause, Map.of())
        .filter()
        .replaceLeaves(leaf ->
            leaf instanceof Expr.Column column
                ? new Expr.Slot(names.indexOf(column.name()))
                : leaf);
  }

  public List<List<Value>> rows() {
    return rows;
  }

  /** A row that takes each value from any of the recorded ones. */
  public List<Value> mixedRow(Dice dice) {
    return IntStream.range(0, names.size())
        .mapToObj(column -> dice.pick(rows).get(column))
        .toList();
  }

  Function<String, String> byName(List<Value> row) {
    return name -> row.get(names.indexOf(name)) instanceof Value.Text text ? text.toString() : null;
  }
}

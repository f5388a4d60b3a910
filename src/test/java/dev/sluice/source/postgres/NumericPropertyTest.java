package dev.sluice.source.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.RowProjection;
import dev.sluice.plan.ValueFormat;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.run.BoundProjection;
import dev.sluice.plan.run.Output;
import dev.sluice.plan.run.RowTrace;
import dev.sluice.routing.PredicateIndex;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.TableShape;
import dev.sluice.sql.Key;
import dev.sluice.sql.Row;
import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Conditions on numeric columns, held against what Postgres makes of the same SQL. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class NumericPropertyTest {
  private static final long SEED = Long.getLong("seed", 7);
  private static final int ROWS = 80;
  private static final int CONDITIONS = 600;
  private static final String INTEGERS = "0 1 -1 3 9 100 9007199254740993";
  private static final String FINITE =
      INTEGERS
          + " 0.1 0.3 1.0 1.50 1.5 -2.25 99.999 1e2 1e-400 1e400 0.10000000000000000001"
          + " 100.00000000000000000001 9007199254740992 9007199254740993.0 9223372036854775808"
          + " 12345678901234567890123 12345678901234567890123.00 12345678901234567890124";
  private static final String STORED = FINITE + " NaN Infinity -Infinity";

  @AutoClose private final SourceFixture fixture = new SourceFixture();
  private final Random random = new Random(SEED);
  private final Map<String, BoundProjection> keyed = new HashMap<>();
  private TableShape table;
  private List<Row> rows;

  @BeforeAll
  void createTable() {
    fixture.execute(
        "CREATE DOMAIN amount AS numeric; CREATE DOMAIN cost AS amount;"
            + " CREATE TABLE t (id int PRIMARY KEY, a numeric, b cost, n int8); INSERT INTO t VALUES "
            + IntStream.range(0, ROWS)
                .mapToObj(id ->
                    "(%d, %s, %s, %s)"
                        .formatted(id, stored(STORED), stored(STORED), stored(INTEGERS)))
                .collect(joining(", ")));
    table = fixture.shape("t");
    rows =
        fixture.rows("t").stream()
            .map(fixture.source.decoder(table, new ValueFormat(true, 6, true)))
            .toList();
  }

  @Test
  void evaluatorIndexTraceAndReadAgreeWithPostgres() {
    var index = new PredicateIndex<String>();
    var conditions = IntStream.range(0, CONDITIONS).mapToObj(_ -> condition(2)).distinct().toList();
    conditions.forEach(sql -> index.add(bind(sql).rowFilter(), sql));
    List<List<String>> candidates = new ArrayList<>();
    for (Row row : rows) {
      candidates.add(new ArrayList<>());
      index.forEachCandidate(row, candidates.getLast()::add);
    }

    for (String sql : conditions) {
      String what = "seed " + SEED + ": " + sql;
      List<Integer> expected = fixture.ids("SELECT id FROM t WHERE " + sql);
      RowProjection projection = compile(sql);
      BoundProjection bound = bind(sql);
      assertThat(ids(row -> !bound.evaluate(row).isEmpty())).as(what).isEqualTo(expected);
      assertThat(
              ids(row ->
                  !RowTrace.of(projection, table.name(), table.columnsIn(fixture.source), row)
                      .outputs()
                      .isEmpty()))
          .as(what)
          .isEqualTo(expected);
      assertThat(expected).as(what).allMatch(id -> candidates.get(id).contains(sql));
      var read = new ReadFilter(null, List.of(projection.selection().filter()), null);
      assertThat(fixture.ids(table, read)).as(what).containsAll(expected);
    }
  }

  @Test
  void keysMeetExactlyWherePostgresFindsTheValuesEqual() {
    for (String other : List.of("b", "n", "b * 1.0")) {
      for (Row row : rows) {
        List<Key> keys = keys(other, row);
        // A computed NaN has neither a text nor a number to be filed under.
        String sql =
            "SELECT id FROM t WHERE a = (SELECT %s FROM t WHERE id = %d) AND (a <> 'NaN' OR %s)"
                .formatted(other, id(row), other.equals("b"));
        assertThat(ids(candidate -> !Collections.disjoint(keys("a", candidate), keys)))
            .as("seed %d: %s", SEED, sql)
            .isEqualTo(fixture.ids(sql));
      }
    }
  }

  private List<Key> keys(String expression, Row row) {
    return keyed
        .computeIfAbsent(expression, _ -> bind(expression + " = auth.parameter('p')"))
        .evaluate(row)
        .stream()
        .map(Output::key)
        .toList();
  }

  private String condition(int depth) {
    return switch (random.nextInt(depth == 0 ? 5 : 8)) {
      case 0, 1 -> "%s %s %s".formatted(numeric(depth), pick("= <> < <= > >="), number());
      case 2 -> "%s %s %s".formatted(number(), pick("= < >="), numeric(depth));
      case 3 -> "%s BETWEEN %s AND %s".formatted(numeric(depth), number(), number());
      case 4 ->
          "%s IN (%s)"
              .formatted(
                  numeric(0),
                  IntStream.range(0, 1 + 7 * random.nextInt(3))
                      .mapToObj(_ -> pick(FINITE))
                      .collect(joining(", ")));
      case 5 -> "%s IS DISTINCT FROM %s".formatted(numeric(depth), number());
      case 6 -> "NOT (%s)".formatted(condition(depth - 1));
      default ->
          "(%s) %s (%s)".formatted(condition(depth - 1), pick("AND OR"), condition(depth - 1));
    };
  }

  private String numeric(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(11)) {
      case 1, 2 -> "(%s %s %s)".formatted(numeric(depth - 1), pick("+ - *"), number());
      case 3 -> "(%s %s %s)".formatted(numeric(0), pick("/ %"), pick("2 3 0.7 -1.5"));
      case 4 -> "abs(-%s)".formatted(numeric(depth - 1));
      case 5 -> "%s(%s, %s)".formatted(pick("coalesce nullif"), numeric(depth - 1), number());
      case 6 -> "CASE %s WHEN %s THEN %s ELSE b END".formatted(numeric(0), number(), number());
      default -> pick("a b");
    };
  }

  private String number() {
    return pick(random.nextInt(4) == 0 ? "a b n" : FINITE);
  }

  private String stored(String values) {
    return random.nextInt(10) == 0 ? "NULL" : "'" + pick(values) + "'";
  }

  private String pick(String choices) {
    String[] all = choices.split(" ", -1);
    return all[random.nextInt(all.length)];
  }

  private static RowProjection compile(String condition) {
    String yaml =
        "config: {edition: 3}\nstreams:\n  s:\n    query: SELECT id FROM t WHERE " + condition;
    return PlanCompiler.compile(yaml, "public").plan().families().getFirst().members().getFirst();
  }

  private BoundProjection bind(String condition) {
    return new BoundProjection(
        table.columnsIn(fixture.source).fit(compile(condition)), table.name(), table.columnNames());
  }

  private List<Integer> ids(Predicate<Row> passes) {
    return rows.stream().filter(passes).map(NumericPropertyTest::id).toList();
  }

  private static int id(Row row) {
    return (int) ((Value.Int) row.get(0)).value();
  }
}

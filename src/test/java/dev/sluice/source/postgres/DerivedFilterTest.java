package dev.sluice.source.postgres;

import static dev.sluice.sql.Operator.AND;
import static dev.sluice.sql.Operator.BETWEEN;
import static dev.sluice.sql.Operator.EQUAL;
import static dev.sluice.sql.Operator.IFNULL;
import static dev.sluice.sql.Operator.IN_JSON;
import static dev.sluice.sql.Operator.IN_JSON_ARRAY;
import static dev.sluice.sql.Operator.IN_LIST;
import static dev.sluice.sql.Operator.IS_FALSE;
import static dev.sluice.sql.Operator.IS_NULL;
import static dev.sluice.sql.Operator.IS_TRUE;
import static dev.sluice.sql.Operator.LESS;
import static dev.sluice.sql.Operator.LESS_OR_EQUAL;
import static dev.sluice.sql.Operator.NOT;
import static dev.sluice.sql.Operator.NOT_EQUAL;
import static dev.sluice.sql.Operator.OR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.RowProjection;
import dev.sluice.plan.Selection;
import dev.sluice.plan.TablePattern;
import dev.sluice.plan.ValueFormat;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.run.BoundProjection;
import dev.sluice.source.ReadEstimate;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.SourceRow;
import dev.sluice.source.TableShape;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Expr;
import dev.sluice.sql.JsonWriter;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Row;
import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DerivedFilterTest {
  private static final int ROWS = 60;
  private static final int FILTERS = 3000;
  private static final List<ValueFormat> FORMATS =
      List.of(
          new ValueFormat(false, 6, false),
          new ValueFormat(true, 6, true),
          new ValueFormat(true, 0, true));
  private static final String TEXTS = "a|A|a |b|B||é|e\u0301|Z|1|it's|\\|🙂|\uffee";
  private static final String REALS =
      "NaN|Infinity|-Infinity|0|-0|0.1|1|1.50|9007199254740992|9007199254740994";
  private static final String TIMES =
      "infinity|-infinity|2024-01-01|2024-01-01 23:59:59.9|2024-01-02 00:30+02|2023-12-31 12:00|2025-01-01 BC|19999-01-01|29999-01-01|0045-01-01|9999-12-31";

  /** A name, a type and awkward values. */
  private static final List<List<String>> COLUMNS =
      List.of(
          List.of("archived", "bool", "t|f"),
          List.of("flag", "flag", "t|f"),
          List.of(
              "n", "int8", "0|1|-1|2|9007199254740993|9223372036854775807|-9223372036854775808"),
          List.of("small", "digit", "0|1|9"),
          List.of("object", "oid", "0|1|4294967295"),
          List.of("score", "float8", REALS),
          List.of("single", "float4", REALS),
          List.of("price", "numeric", REALS),
          List.of("state", "text", TEXTS),
          List.of("short", "varchar(4) COLLATE \"en-x-icu\"", TEXTS),
          List.of("blind", "text COLLATE blind", TEXTS),
          List.of("padded", "char(4)", TEXTS),
          List.of("anycase", "citext", TEXTS),
          List.of(
              "owner",
              "uuid",
              "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|00000000-0000-0000-0000-000000000001"),
          List.of("mood", "mood", "sad|ok|1|it's"),
          List.of("feeling", "feeling", "sad|ok"),
          List.of("day", "date", TIMES),
          List.of("wall", "timestamp", TIMES),
          List.of("at", "timestamptz", TIMES),
          List.of("pair", "pair", "(,)|(1,)|(1,a)"),
          List.of("doc", "jsonb", "null|1|\"a\"|[\"a\"]"),
          List.of("list", "text[]", "{}|{a}|{NULL}"),
          List.of("raw", "bytea", "|a"));

  private static final List<Value> STRANGERS =
      List.of(
          Value.NULL,
          new Value.Int(0),
          new Value.Int(1),
          new Value.Int(9007199254740993L),
          new Value.Real(1),
          new Value.Real(0.1),
          Value.Text.of("a"),
          Value.Text.of("1"),
          Value.Text.of("a\0"),
          Value.Text.of("2024-01-01"),
          Value.Text.of("2024-01-01T"),
          Value.Text.of("2024-02-30"),
          Value.Text.of("A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"));

  @AutoClose private final SourceFixture fixture = new SourceFixture();
  private final Random random = new Random(11);
  private final List<List<Row>> rowsByFormat = new ArrayList<>();
  private TableShape table;

  @BeforeAll
  void createTable() {
    fixture.execute(
        """
        CREATE EXTENSION citext; CREATE TYPE pair AS (a int, b text);
        CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
        CREATE TYPE mood AS ENUM ('sad', 'ok', '1', 'it''s'); CREATE DOMAIN feeling AS mood;
        CREATE DOMAIN flag AS bool; CREATE DOMAIN digit AS int2 CHECK (VALUE BETWEEN 0 AND 9);
        CREATE TABLE t (id int PRIMARY KEY, %s); INSERT INTO t VALUES %s
        """
            .formatted(
                COLUMNS.stream()
                    .map(column -> column.get(0) + " " + column.get(1))
                    .collect(Collectors.joining(", ")),
                IntStream.range(0, ROWS)
                    .mapToObj(this::randomRow)
                    .collect(Collectors.joining(", "))));
    table = fixture.shape("t");
    List<SourceRow> rows = fixture.rows("t");
    FORMATS.forEach(format ->
        rowsByFormat.add(rows.stream().map(fixture.source.decoder(table, format)).toList()));
  }

  private String randomRow(int id) {
    return COLUMNS.stream()
        .map(column ->
            random.nextInt(8) == 0
                ? "NULL"
                : Session.literal(pick(List.of(column.get(2).split("\\|")))))
        .collect(Collectors.joining(", ", "(" + id + ", ", ")"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          state = auth.user_id() AND archived = false   | NOT "archived"
          archived IS NOT TRUE                          | "archived" IS NOT TRUE
          ifnull(flag, 1) = 1                           | "flag" IS NOT FALSE
          state != 'done' AND length(state) > 2         | "state" <> 'done'
          state IN ('a', 'b')                           | "state" IN ('a', 'b')
          state IN '["a", "b"]'                         | "state" IN ('a', 'b')
          state NOT IN ('a', 'b')                       | "state" NOT IN ('a', 'b')
          NOT (blind = 'a' OR n > 5)                    | ("n" <= 5 AND "blind" COLLATE "C" <> 'a')
          n BETWEEN 1 AND 2 + 3                         | ("n" >= 1 AND "n" <= 5)
          state IS NULL                                 | "state" IS NULL
          mood != 'sad'                                 | "mood" IN ('ok', '1', 'it''s')
          at >= '2024-01-01'                            | "at" >= '2024-01-01 00:00+00'
          score < 1.5                                   | "score" < '1.5'
          price > 10                                    | "price" > 10
          price BETWEEN 0.1 + 0.2 AND 1e2               | ("price" >= 0.3 AND "price" <= 100)
          price > '10'                                  |
          n = 1 OR upper(state) = 'A'                   |
          """)
  void commonConditionsAreSentToPostgres(String where, String predicate) {
    String yaml =
        "config:\n  edition: 3\nstreams:\n  s:\n    query: |\n      SELECT id FROM t WHERE "
            + where;
    List<Expr> filters =
        PlanCompiler.compile(yaml, "public").plan().families().stream()
            .flatMap(family -> family.members().stream())
            .map(projection -> projection.selection().filter())
            .toList();
    var estimate =
        (ReadEstimate.Accepted) fixture.source.estimate(table, new ReadFilter(null, filters, null));
    assertThat(estimate.predicate()).isEqualTo(predicate);
  }

  @Test
  void definitionsAreJoinedByOrAndTheWrittenFilterByAnd() {
    var filter =
        new ReadFilter(
            "id < 10 OR id > 50",
            List.of(new Expr.Column(0, "archived"), Expr.call(IS_NULL, new Expr.Column(0, "n"))),
            null);
    assertThat(fixture.ids(table, filter))
        .isNotEmpty()
        .isEqualTo(
            fixture.ids("SELECT id FROM t WHERE (id < 10 OR id > 50) AND (archived OR n IS NULL)"));
  }

  @Test
  void noWantedRowIsLeftOut() {
    int narrowed = 0;
    for (int i = 0; i < FILTERS; i++) {
      Expr filter = condition(random.nextInt(3));
      List<Integer> read = fixture.ids(table, new ReadFilter(null, List.of(filter), null));
      assertThat(read).as("%s", filter).containsAll(wanted(filter));
      narrowed += read.size() < ROWS ? 1 : 0;
    }
    assertThat(narrowed).isGreaterThan(FILTERS / 4);
  }

  private List<Integer> wanted(Expr filter) {
    var filtered =
        new RowProjection(
            new TablePattern("public", "t"),
            FORMATS.getFirst(),
            new Selection(filter, List.of()),
            List.of(),
            new RowProjection.LookupValues(List.of()));
    var projection =
        new BoundProjection(
            table.columnsIn(fixture.source).fit(filtered), table.name(), table.columnNames());
    return rowsByFormat.stream()
        .flatMap(List::stream)
        .filter(row -> {
          try {
            return !projection.evaluate(row).isEmpty();
          } catch (EvaluationException _) {
            return false;
          }
        })
        .map(row -> (int) ((Value.Int) row.get(0)).value())
        .distinct()
        .toList();
  }

  private Expr condition(int depth) {
    Expr condition =
        depth == 0
            ? test(1 + random.nextInt(COLUMNS.size()))
            : Expr.call(pick(List.of(AND, OR)), condition(depth - 1), condition(0));
    return random.nextBoolean()
        ? condition
        : Expr.call(pick(List.of(NOT, NOT, NOT, NOT, IS_TRUE, IS_FALSE, IS_NULL)), condition);
  }

  private Expr test(int position) {
    var column = new Expr.Column(0, table.columnNames().get(position));
    Operator comparison = pick(List.of(EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL));
    return switch (random.nextInt(11)) {
      case 0 -> column;
      case 1, 2 -> Expr.call(IS_NULL, column);
      case 3 -> Expr.call(BETWEEN, column, constant(position), constant(position));
      case 4 -> Expr.call(IN_LIST, column, constant(position), constant(position));
      case 5 -> {
        var json =
            new JsonWriter(64)
                .raw('[')
                .value(constant(position).value())
                .raw(',')
                .value(constant(position).value())
                .raw(']');
        yield Expr.call(
            pick(List.of(IN_JSON, IN_JSON_ARRAY)),
            column,
            new Expr.Literal(Value.Text.of(json.toString())));
      }
      case 6 ->
          Expr.call(comparison, Expr.call(IFNULL, column, constant(position)), constant(position));
      case 7, 8 -> Expr.call(comparison, column, constant(position));
      default -> Expr.call(comparison, constant(position), column);
    };
  }

  /** Mostly a value that the column holds, so that comparisons land on their edges. */
  private Expr.Literal constant(int position) {
    Value value = random.nextInt(4) == 0 ? pick(STRANGERS) : pick(pick(rowsByFormat)).get(position);
    return value instanceof Value.Real(double real) && Double.isNaN(real)
        ? Expr.Literal.NULL
        : new Expr.Literal(value);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

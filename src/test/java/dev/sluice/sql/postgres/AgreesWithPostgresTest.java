package dev.sluice.sql.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import dev.sluice.sql.SqlException;
import dev.sluice.sql.Value;
import dev.sluice.sql.postgres.TypedColumn.Collation;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Random expressions have the same value here as in Postgres, as written and as printed. */
class AgreesWithPostgresTest {
  private static final int EXPRESSIONS = Integer.getInteger("where.expressions", 2500);
  private static final long SEED = Long.getLong("where.seed", 1);

  private static final int ROWS = 16;
  private static final String FAILS = "fails";

  /** Where Postgres may or may not compute an operand, and so may or may not meet its error. */
  private static final Pattern SKIPS_OPERANDS =
      Pattern.compile("AND|OR|IN \\(|ANY|SOME|ALL|coalesce|NULL");

  private static final Pattern FAULTY_CONSTANT =
      Pattern.compile("out of range|not a valid|square root|by zero|undefined|Infinite|dimensions");

  /** What Postgres can evaluate and a shape, by design, cannot. */
  private static final Pattern KNOWN_REFUSALS =
      Pattern.compile(
          "not a valid (date|time|interval)|lone backslash|exponent of a numeric|time zone must be"
              + "|limit of|this is time\\.|Expected `AND`|\\[]\\): These types|length or precision");

  private static final String SETUP =
      """
      SET TimeZone = 'UTC'; SET DateStyle = 'ISO, DMY'; SET IntervalStyle = 'iso_8601';
      SET extra_float_digits = 1; SET jit = off;
      CREATE TYPE item_status AS ENUM ('draft', 'open');
      -- The text of the expression for each row, or no array if it is faulty whatever the row.
      CREATE FUNCTION outcomes(expression text) RETURNS text[] LANGUAGE plpgsql AS $$
      DECLARE
        query text := 'SELECT array_agg(''='' || (' || expression || ')::text ORDER BY id) FROM samples WHERE ';
        found text[];
        one text[];
      BEGIN
        EXECUTE query || 'id < 0';
        BEGIN
          EXECUTE query || 'true' INTO found;
        EXCEPTION WHEN data_exception OR feature_not_supported OR program_limit_exceeded THEN
          FOR i IN 1..(SELECT count(*) FROM samples) LOOP
            BEGIN
              EXECUTE query || 'id = ' || i INTO one;
              found := found || one;
            EXCEPTION WHEN OTHERS THEN
              found := found || ARRAY['fails'];
            END;
          END LOOP;
        END;
        RETURN found;
      EXCEPTION WHEN OTHERS THEN
        RETURN NULL;
      END $$
      """;

  private final Random random = new Random(SEED);
  private final RandomClauses expressions = new RandomClauses(random);
  private final List<TypedColumn> columns = new ArrayList<>();
  private final List<Map<String, Object>> rows = new ArrayList<>();

  @Test
  void onRandomExpressions() throws SQLException {
    try (TestDatabase database =
            TestPostgres.shared().newDatabase("TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'");
        Connection connection = database.dataSource().getConnection()) {
      JdbcClient jdbc = JdbcClient.create(new SingleConnectionDataSource(connection, true));
      jdbc.sql(SETUP).update();
      fillSamples(jdbc);
      var disagreements = new ArrayList<String>();
      int compared = 0;
      for (int i = 0; i < EXPRESSIONS; i++) {
        String expression = expressions.next();
        try {
          compared += compare(expression, jdbc) ? 1 : 0;
        } catch (AssertionError | RuntimeException e) {
          disagreements.add("\n" + expression + "\n   " + e.toString().replaceAll("\\s+", " "));
        }
      }
      assertThat(disagreements).as("seed %d", SEED).isEmpty();
      assertThat(compared).isGreaterThan(EXPRESSIONS / 2);
    }
  }

  private void fillSamples(JdbcClient jdbc) {
    var declarations = new StringBuilder("id serial");
    var types = new ArrayList<String>();
    for (String type : RandomClauses.VALUES.keySet()) {
      for (String suffix : List.of("a", "b")) {
        columns.add(
            WireRows.column(RandomClauses.columnName(type, suffix), type, Collation.BYTEWISE));
        declarations.append(", ").append(columns.getLast().name()).append(' ').append(type);
        types.add(type);
      }
    }
    jdbc.sql("CREATE TABLE samples (" + declarations + ")").update();
    for (int i = 0; i < ROWS; i++) {
      String values =
          types.stream()
              .map(type -> random.nextInt(12) == 0 ? "NULL" : expressions.quotedValue(type))
              .collect(joining(", "));
      jdbc.sql("INSERT INTO samples VALUES (DEFAULT, " + values + ")").update();
    }
    String printed =
        columns.stream()
            .map(column ->
                "CASE WHEN %1$s IS NOT NULL THEN concat(%1$s) END AS %1$s".formatted(column.name()))
            .collect(joining(", "));
    rows.addAll(jdbc.sql("SELECT " + printed + " FROM samples ORDER BY id").query().listOfRows());
  }

  /** Returns whether both accept the expression. */
  private boolean compare(String expression, JdbcClient jdbc) {
    List<@Nullable String> expected = outcomes(expression, jdbc);
    boolean skips = SKIPS_OPERANDS.matcher(expression).find();
    WhereClause clause;
    try {
      // The first operand of this LIKE is the value.
      clause = WhereClause.compile("(" + expression + ")::text LIKE text_a", Map.of(), columns);
    } catch (SqlException refused) {
      // Postgres leaves some faulty constants to fail on each row, and skips others.
      String reason = refused.toString();
      boolean excused =
          expected.stream().allMatch(FAILS::equals)
              || KNOWN_REFUSALS.matcher(reason).find()
              || (skips && FAULTY_CONSTANT.matcher(reason).find());
      assertThat(excused).as(reason).isTrue();
      return false;
    }
    String printed = Parser.parse(expression, Map.of()).sql();

    assertThat(outcomes(printed, jdbc)).as("printed as %s", printed).isEqualTo(expected);
    assertThat(WhereClause.compile(clause.sql(), Map.of(), columns)).isEqualTo(clause);
    Expr value = clause.filter().operandsOf(Operator.LIKE).getFirst();
    if (expected.isEmpty()) {
      assertThat(rows).as("Postgres refuses it").allMatch(row -> FAILS.equals(outcome(value, row)));
      return false;
    }
    skips |= value.contains(Expr.Literal.NULL::equals);
    for (int i = 0; i < ROWS; i++) {
      Map<String, Object> row = rows.get(i);
      String actual = outcome(value, row);
      if (FAILS.equals(actual) == FAILS.equals(expected.get(i)) || !skips) {
        assertThat(actual)
            .as(() ->
                clause.columns().stream()
                    .map(name -> name + "=" + row.get(name))
                    .toList()
                    .toString())
            .isEqualTo(expected.get(i));
      }
    }
    return true;
  }

  private static @Nullable String outcome(Expr expr, Map<String, Object> row) {
    try {
      Value value = WireRows.evaluate(expr, name -> (String) row.get(name));
      return value instanceof Value.Null ? null : "=" + value;
    } catch (EvaluationException e) {
      return FAILS;
    }
  }

  private static List<@Nullable String> outcomes(String expression, JdbcClient jdbc) {
    return jdbc.sql("SELECT unnest(outcomes(?))").param(expression).query(String.class).list();
  }

  /** For Latin, Greek and Cyrillic letters, which every version of Unicode maps alike. */
  @Test
  void onLetterCaseAndOrderInCUtf8() {
    try (TestDatabase database =
        TestPostgres.shared().newDatabase("TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C.UTF-8'")) {
      List<TypedColumn> table =
          Stream.of("letter", "small", "capital", "next")
              .map(name ->
                  WireRows.column(name, "text", Collation.of('c', "C.UTF-8", "C.UTF-8", true)))
              .toList();
      WhereClause agrees =
          WhereClause.compile(
              "lower(letter) = small AND upper(letter) = capital AND letter < next",
              Map.of(),
              table);
      List<Map<String, Object>> letters =
          database
              .jdbc()
              .sql(
                  """
                  SELECT letter, lower(letter) AS small, upper(letter) AS capital,
                    lead(letter, 1, chr(1114111)) OVER (ORDER BY letter) AS next
                  FROM generate_series(1, 128512) code, chr(code) letter
                  WHERE code < 384 OR code BETWEEN 880 AND 1327 OR code IN (8490, 65345, 128512)
                  """)
              .query()
              .listOfRows();
      assertThat(letters)
          .hasSizeGreaterThan(800)
          .filteredOn(row -> !WireRows.matches(agrees, name -> (String) row.get(name)))
          .isEmpty();
    }
  }
}

package dev.sluice.source.postgres;

import static dev.sluice.source.postgres.Conditions.FALSE;
import static dev.sluice.source.postgres.Conditions.TRUE;

import dev.sluice.plan.TableName;
import dev.sluice.sql.Value;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Writes conditions on one column. Each is true in Postgres at least when the evaluator finds the
 * same of the column's SQL value, and is plain {@code true} where that is in doubt.
 *
 * @param sql the quoted name
 * @param labels those of an enum
 * @param isDeterministic whether only equal bytes are equal in its collation
 * @param isUtf8 whether the database can hold any text, and orders its bytes as the evaluator does
 */
record FilterColumn(
    String sql, Kind kind, List<String> labels, boolean isDeterministic, boolean isUtf8) {
  private static final Pattern UUID_TEXT =
      Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  private static final Pattern STARTS_WITH_DAY =
      Pattern.compile("(?!0000|9999)\\d{4}-\\d\\d-\\d\\d");
  private static final long MAX_EXACT_REAL = 1L << 53;

  /** For a select list over pg_attribute and "base", the column's type under any domains. */
  static final String FACTS =
      """
      CASE
        WHEN base.oid = 'bool'::regtype THEN 'BOOLEAN'
        WHEN base.oid IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype) THEN 'INTEGER'
        WHEN base.oid = 'float8'::regtype THEN 'DOUBLE'
        WHEN base.oid = 'numeric'::regtype THEN 'NUMERIC'
        WHEN base.oid IN ('text'::regtype, 'varchar'::regtype) THEN 'TEXT'
        WHEN base.oid = 'bpchar'::regtype OR (typname = 'citext' AND typtype = 'b') THEN 'LOOSE_TEXT'
        WHEN base.oid = 'uuid'::regtype THEN 'UUID'
        WHEN base.oid = 'date'::regtype THEN 'DATE'
        WHEN base.oid = 'timestamp'::regtype THEN 'TIMESTAMP'
        WHEN base.oid = 'timestamptz'::regtype THEN 'TIMESTAMPTZ'
        WHEN typtype = 'e' AND base.oid = atttypid THEN 'ENUM'
        WHEN typtype = 'c' THEN 'COMPOSITE'
        ELSE 'OTHER'
      END AS kind,
      CASE typtype WHEN 'e' THEN
        ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = base.oid ORDER BY enumsortorder)
      END AS labels,
      (SELECT collisdeterministic FROM pg_collation WHERE oid = attcollation) IS NOT FALSE AS is_deterministic,
      current_setting('server_encoding') = 'UTF8' AS is_utf8
      """;

  enum Kind {
    BOOLEAN,
    ENUM,
    INTEGER,
    DOUBLE,
    NUMERIC,
    TEXT,
    /** Postgres ignores padding or letter case, so only equality carries over. */
    LOOSE_TEXT,
    UUID,
    DATE,
    TIMESTAMP,
    TIMESTAMPTZ,
    COMPOSITE,
    OTHER
  }

  static FilterColumn read(ResultSet row) throws SQLException {
    return new FilterColumn(
        TableName.quote(row.getString("attname")),
        Kind.valueOf(row.getString("kind")),
        Session.strings(row, "labels"),
        row.getBoolean("is_deterministic"),
        row.getBoolean("is_utf8"));
  }

  boolean isTemporal() {
    return kind == Kind.DATE || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
  }

  boolean isNumeric() {
    return kind == Kind.NUMERIC;
  }

  boolean hasFewValues() {
    return kind == Kind.BOOLEAN || kind == Kind.ENUM;
  }

  /** The exact condition for any test of a column with few values, found by trying them all. */
  String whereValue(Predicate<Value> passes) {
    boolean passesNull = passes.test(Value.NULL);
    if (kind == Kind.ENUM) {
      List<String> passing =
          labels.stream()
              .filter(label -> passes.test(Value.Text.of(label)))
              .map(Session::literal)
              .toList();
      return Conditions.or(List.of(in(passing), passesNull ? isNull() : FALSE));
    }
    boolean passesTrue = passes.test(new Value.Int(1));
    boolean passesFalse = passes.test(new Value.Int(0));
    if (passesTrue && passesFalse) {
      return passesNull ? TRUE : isNotNull();
    }
    if (passesTrue) {
      return passesNull ? sql + " IS NOT FALSE" : sql;
    }
    if (passesFalse) {
      return passesNull ? sql + " IS NOT TRUE" : "NOT " + sql;
    }
    return passesNull ? isNull() : FALSE;
  }

  String hasTruth(boolean truth) {
    return kind == Kind.INTEGER || isNumeric()
        ? compares(truth ? Comparison.NOT_EQUAL : Comparison.EQUAL, new Value.Int(0))
        : TRUE;
  }

  /** Timestamps outside the years 1 to 9999 may become NULL. */
  String isNull() {
    return Conditions.or(
        List.of(
            sql + " IS NULL",
            kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ ? isBefore("0001-01-01") : FALSE,
            kind == Kind.TIMESTAMPTZ ? isFrom("10000-01-01") : FALSE));
  }

  /** Of a composite, IS NOT NULL would ask about every field. */
  String isNotNull() {
    return sql + (kind == Kind.COMPOSITE ? " IS DISTINCT FROM NULL" : " IS NOT NULL");
  }

  String compares(Comparison comparison, Value value) {
    if (isTemporal()) {
      return dayOf(value).map(day -> comparesWithDay(comparison, day)).orElse(TRUE);
    }
    return switch (comparison) {
      case EQUAL -> isOneOf(List.of(value));
      case NOT_EQUAL -> isNoneOf(List.of(value));
      case LESS, AT_MOST, AT_LEAST, GREATER ->
          constant(value)
              .filter(_ -> kind != Kind.LOOSE_TEXT && (kind != Kind.TEXT || isUtf8))
              .map(constant ->
                  (kind == Kind.TEXT ? bytewise() : sql)
                      + " "
                      + comparison.operator
                      + " "
                      + constant)
              .orElse(TRUE);
    };
  }

  String isOneOf(List<Value> values) {
    List<String> constants = constants(values);
    return constants.size() == values.size() ? in(constants) : TRUE;
  }

  String isNoneOf(List<Value> values) {
    List<String> constants = constants(values);
    if (constants.isEmpty() || kind == Kind.LOOSE_TEXT) {
      return TRUE;
    }
    return (isDeterministic ? sql : bytewise())
        + (constants.size() == 1
            ? " <> " + constants.getFirst()
            : " NOT IN (" + String.join(", ", constants) + ")");
  }

  private String in(List<String> constants) {
    return switch (constants.size()) {
      case 0 -> FALSE;
      case 1 -> sql + " = " + constants.getFirst();
      default -> sql + " IN (" + String.join(", ", constants) + ")";
    };
  }

  private String bytewise() {
    return sql + " COLLATE \"C\"";
  }

  private List<String> constants(List<Value> values) {
    return values.stream().flatMap(value -> constant(value).stream()).toList();
  }

  /** The value as a constant of the column's type, if it is exactly one. */
  private Optional<String> constant(Value value) {
    return Optional.ofNullable(
        switch (value) {
          case Value.Int(long integer) when kind == Kind.INTEGER || isNumeric() ->
              Long.toString(integer);
          case Value.Numeric(Value.Decimal(var number), _) when isNumeric() ->
              number.toPlainString();
          case Value.Int(long integer)
              when kind == Kind.DOUBLE && -MAX_EXACT_REAL <= integer && integer <= MAX_EXACT_REAL ->
              Long.toString(integer);
          case Value.Real(double real) when kind == Kind.DOUBLE && !Double.isNaN(real) ->
              "'" + real + "'";
          case Value.Text text when canHold(text.toString()) -> Session.literal(text.toString());
          default -> null;
        });
  }

  private boolean canHold(String text) {
    return switch (kind) {
      case TEXT, LOOSE_TEXT -> text.chars().allMatch(c -> c != 0 && (isUtf8 || c < 0x80));
      case UUID -> UUID_TEXT.matcher(text).matches();
      default -> false;
    };
  }

  /**
   * The evaluator compares the value's text. In every format that starts with the day, and so sorts
   * as the days do, apart from dates before Christ and years of five digits.
   */
  private String comparesWithDay(Comparison comparison, LocalDate day) {
    List<String> bounds = new ArrayList<>();
    if (comparison == Comparison.EQUAL
        || comparison == Comparison.AT_LEAST
        || comparison == Comparison.GREATER) {
      bounds.add(
          Conditions.or(
              List.of(isFrom(day.toString()), kind == Kind.DATE ? isBefore("0001-01-01") : FALSE)));
    }
    if (comparison == Comparison.EQUAL
        || comparison == Comparison.AT_MOST
        || comparison == Comparison.LESS) {
      bounds.add(
          Conditions.or(
              List.of(
                  isBefore(day.plusDays(1).toString()),
                  kind == Kind.TIMESTAMPTZ ? FALSE : isFrom("10000-01-01"))));
    }
    return Conditions.and(bounds);
  }

  private static Optional<LocalDate> dayOf(Value value) {
    var start = STARTS_WITH_DAY.matcher(value instanceof Value.Text text ? text.toString() : "");
    try {
      return start.lookingAt() ? Optional.of(LocalDate.parse(start.group())) : Optional.empty();
    } catch (DateTimeParseException _) {
      return Optional.empty();
    }
  }

  private String isBefore(String day) {
    return sql + " < " + startOf(day);
  }

  private String isFrom(String day) {
    return sql + " >= " + startOf(day);
  }

  private String startOf(String day) {
    return Session.literal(kind == Kind.TIMESTAMPTZ ? day + " 00:00+00" : day);
  }
}

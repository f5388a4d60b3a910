package dev.sluice.sql.postgres;

import static dev.sluice.sql.postgres.Type.BOOL;
import static dev.sluice.sql.postgres.Type.BPCHAR;
import static dev.sluice.sql.postgres.Type.DATE;
import static dev.sluice.sql.postgres.Type.ENUM;
import static dev.sluice.sql.postgres.Type.FLOAT8;
import static dev.sluice.sql.postgres.Type.INT2;
import static dev.sluice.sql.postgres.Type.INT4;
import static dev.sluice.sql.postgres.Type.INTERVAL;
import static dev.sluice.sql.postgres.Type.NUMERIC;
import static dev.sluice.sql.postgres.Type.TEXT;
import static dev.sluice.sql.postgres.Type.TIME;
import static dev.sluice.sql.postgres.Type.TIMESTAMP;
import static dev.sluice.sql.postgres.Type.TIMESTAMPTZ;
import static dev.sluice.sql.postgres.Type.VARCHAR;

import dev.sluice.sql.Value;
import dev.sluice.sql.Value.Int;
import dev.sluice.sql.Value.Interval;
import dev.sluice.sql.Value.Real;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The operators and functions on single values. {@link Overloads} only chooses as Postgres does if
 * all of a name's variants for these types are here.
 */
final class Signatures {
  /** One without a routine only settles the types: its caller knows what to do with them. */
  record Signature(List<Type> parameters, Type result, Value.@Nullable Routine routine) {
    List<Term> coerce(List<Term> arguments) {
      return IntStream.range(0, arguments.size())
          .mapToObj(i -> Conversions.implicit(arguments.get(i), parameters.get(i), false))
          .toList();
    }
  }

  private static final Map<String, List<Signature>> SIGNATURES = new HashMap<>();

  static {
    comparisons();
    numbers();
    text();
    times();
    intervals();
  }

  private Signatures() {}

  static List<Signature> named(String name) {
    return SIGNATURES.getOrDefault(name, List.of());
  }

  private static void comparisons() {
    for (Type left : EnumSet.range(BOOL, ENUM)) {
      for (Type right : EnumSet.range(BOOL, ENUM)) {
        if ((left == right && left != VARCHAR)
            || mix(left, right)
            || (left.hasDate() && right.hasDate())) {
          declare("=", List.of(left, right), BOOL, null);
        }
      }
    }
    declare("~~", List.of(TEXT, TEXT), BOOL, null);
    declare("~~", List.of(BPCHAR, TEXT), BOOL, null);
  }

  private static boolean mix(Type left, Type right) {
    return (left.isInteger() && right.isInteger()) || (left.isFloat() && right.isFloat());
  }

  private static void numbers() {
    for (Type type : EnumSet.range(INT2, FLOAT8)) {
      for (Type other : EnumSet.range(INT2, FLOAT8)) {
        Type wider = type.coercesTo(other) ? other : type;
        for (String operator :
            type == other || mix(type, other) ? List.of("+", "-", "*", "/") : List.<String>of()) {
          char sign = operator.charAt(0);
          binary(operator, type, other, wider, (a, b) -> Numbers.apply(sign, a, b, wider));
        }
      }
      unary("+", type, type, a -> a);
      unary("-", type, type, a -> Numbers.negate(a, type));
      List.of("@", "abs").forEach(name -> unary(name, type, type, a -> Numbers.absolute(a, type)));
      if (!type.isFloat()) {
        List.of("%", "mod")
            .forEach(
                name -> binary(name, type, type, type, (a, b) -> Numbers.apply('%', a, b, type)));
      }
      if (type.isInteger()) {
        List.of("&", "|", "#")
            .forEach(name ->
                binary(
                    name, type, type, type, (a, b) -> Numbers.apply(name.charAt(0), a, b, type)));
        unary("~", type, type, a -> new Int(~Numbers.integer(a)));
      }
    }
    binary(
        "^",
        FLOAT8,
        FLOAT8,
        FLOAT8,
        (a, b) -> new Real(Numbers.power(Numbers.real(a), Numbers.real(b))));
    binary("^", NUMERIC, NUMERIC, NUMERIC, Numerics::power);
    unary("|/", FLOAT8, FLOAT8, Numbers::squareRoot);
    for (Type type : List.of(NUMERIC, FLOAT8)) {
      unary("round", type, type, a -> Numbers.round(a, Math::rint, RoundingMode.HALF_UP));
      unary("floor", type, type, a -> Numbers.round(a, Math::floor, RoundingMode.FLOOR));
      unary("ceil", type, type, a -> Numbers.round(a, Math::ceil, RoundingMode.CEILING));
    }
  }

  private static void text() {
    declare("lower", List.of(TEXT), TEXT, null);
    declare("upper", List.of(TEXT), TEXT, null);
    List.of("length", "char_length")
        .forEach(name -> unary(name, TEXT, INT4, a -> new Int(a.toString().codePoints().count())));
    List.of("trim", "btrim").forEach(name -> unary(name, TEXT, TEXT, Texts::trim));
  }

  private static void times() {
    sum(DATE, INT4, DATE, (a, b) -> Times.plusDays(a, Numbers.integer(b)));
    binary("-", DATE, INT4, DATE, (a, b) -> Times.plusDays(a, -Numbers.integer(b)));
    binary("-", DATE, DATE, INT4, (a, b) -> new Int(Times.difference(a, b)));
    sum(
        DATE,
        TIME,
        TIMESTAMP,
        (a, b) -> Times.plus(Times.start(a), new Interval(0, 0, Numbers.integer(b))));
    sum(DATE, INTERVAL, TIMESTAMP, (a, b) -> Times.plus(Times.start(a), b));
    binary(
        "-", DATE, INTERVAL, TIMESTAMP, (a, b) -> Times.plus(Times.start(a), Intervals.negate(b)));
    sum(TIME, INTERVAL, TIME, (a, b) -> Times.aroundTheClock(a, ((Interval) b).micros()));
    binary("-", TIME, INTERVAL, TIME, (a, b) -> Times.aroundTheClock(a, -((Interval) b).micros()));
    binary("-", TIME, TIME, INTERVAL, (a, b) -> new Interval(0, 0, Times.difference(a, b)));
    for (Type type : List.of(TIMESTAMP, TIMESTAMPTZ)) {
      sum(type, INTERVAL, type, Times::plus);
      binary("-", type, INTERVAL, type, (a, b) -> Times.plus(a, Intervals.negate(b)));
      binary(
          "-",
          type,
          type,
          INTERVAL,
          (a, b) -> Intervals.justifyHours(new Interval(0, 0, Times.difference(a, b))));
    }
  }

  private static void intervals() {
    binary("+", INTERVAL, INTERVAL, INTERVAL, Intervals::add);
    binary("-", INTERVAL, INTERVAL, INTERVAL, Intervals::subtract);
    unary("-", INTERVAL, INTERVAL, Intervals::negate);
    binary("*", INTERVAL, FLOAT8, INTERVAL, Intervals::multiply);
    binary("*", FLOAT8, INTERVAL, INTERVAL, (a, b) -> Intervals.multiply(b, a));
    binary("/", INTERVAL, FLOAT8, INTERVAL, Intervals::divide);
    unary("justify_hours", INTERVAL, INTERVAL, Intervals::justifyHours);
    unary("justify_days", INTERVAL, INTERVAL, Intervals::justifyDays);
    unary("justify_interval", INTERVAL, INTERVAL, Intervals::justify);
  }

  private static void sum(Type left, Type right, Type result, BinaryOperator<Value> body) {
    binary("+", left, right, result, body);
    binary("+", right, left, result, (a, b) -> body.apply(b, a));
  }

  private static void unary(String name, Type operand, Type result, UnaryOperator<Value> body) {
    declare(name, List.of(operand), result, values -> body.apply(values[0]));
  }

  private static void binary(
      String name, Type left, Type right, Type result, BinaryOperator<Value> body) {
    declare(name, List.of(left, right), result, values -> body.apply(values[0], values[1]));
  }

  private static void declare(
      String name, List<Type> parameters, Type result, @Nullable Function<Value[], Value> body) {
    Value.Routine routine = body == null ? null : Term.routine(name + parameters, true, body);
    SIGNATURES
        .computeIfAbsent(name, _ -> new ArrayList<>())
        .add(new Signature(parameters, result, routine));
  }
}

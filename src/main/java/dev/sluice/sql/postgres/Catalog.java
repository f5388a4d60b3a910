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
import static dev.sluice.sql.postgres.Type.UNKNOWN;
import static dev.sluice.sql.postgres.Type.VARCHAR;
import static java.util.Objects.requireNonNull;

import dev.sluice.sql.Value;
import dev.sluice.sql.Value.Int;
import dev.sluice.sql.Value.Interval;
import dev.sluice.sql.Value.Real;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The operators and functions on single values, and Postgres's way to choose among those of one
 * name. A choice is only the same as Postgres's if all its variants for these types are here.
 */
final class Catalog {
  /** One without a routine only settles the types: its caller knows what to do with them. */
  record Signature(List<Type> parameters, Type result, Value.@Nullable Routine routine) {
    List<Term> coerce(List<Term> arguments) {
      return IntStream.range(0, arguments.size())
          .mapToObj(i -> Conversions.implicit(arguments.get(i), parameters.get(i), false))
          .toList();
    }
  }

  private record Use(String name, List<Type> arguments) {}

  private static final Map<String, List<Signature>> SIGNATURES = new HashMap<>();
  private static final Map<Use, Signature> CHOSEN = new ConcurrentHashMap<>();

  static {
    comparisons();
    numbers();
    text();
    times();
    intervals();
  }

  private Catalog() {}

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

  static Term call(String name, List<Term> arguments) {
    Signature signature = resolve(name, arguments);
    if (name.equals("^") && signature.result == NUMERIC) {
      Numerics.checkExponent(arguments.getLast());
    }
    return Term.result(
        signature.result, false, requireNonNull(signature.routine), signature.coerce(arguments));
  }

  static Signature resolve(String name, List<Term> arguments) {
    Signature signature =
        arguments.stream().anyMatch(Term::isArray)
            ? null
            : find(name, arguments.stream().map(Term::type).toList());
    if (signature == null) {
      throw unsupported(name, arguments);
    }
    return signature;
  }

  /** What an operator converts its operands to, or nothing if it does not take them. */
  static List<Type> operandTypes(String operator, Type left, Type right) {
    Signature signature = find(operator, List.of(left, right));
    return signature == null ? List.of() : signature.parameters;
  }

  static Refusal unsupported(String name, List<Term> arguments) {
    String types =
        arguments.stream().limit(4).map(Term::typeName).collect(Collectors.joining(", "));
    String kind = Character.isJavaIdentifierStart(name.charAt(0)) ? "function" : "operator";
    boolean hasEnum = arguments.stream().anyMatch(argument -> argument.type() == ENUM);
    return new Refusal(
        "Shapes have no "
            + kind
            + " "
            + name
            + " for ("
            + types
            + ")."
            + (hasEnum ? " " + Conversions.ENUM_AS_TEXT : ""));
  }

  private static @Nullable Signature find(String name, List<Type> arguments) {
    return CHOSEN.computeIfAbsent(new Use(name, arguments), Catalog::choose);
  }

  /** The steps of "Operator Type Resolution" in Postgres's manual. */
  private static @Nullable Signature choose(Use use) {
    List<Type> given = use.arguments;
    List<Type> known = given.stream().filter(type -> type != UNKNOWN).toList();
    List<Signature> candidates =
        SIGNATURES.getOrDefault(use.name, List.of()).stream()
            .filter(candidate ->
                candidate.parameters.size() == given.size()
                    && count(given, candidate, Type::coercesTo) == given.size())
            .toList();
    List<Type> assumed =
        known.size() == 1 ? Collections.nCopies(given.size(), known.getFirst()) : given;
    for (Signature candidate : candidates) {
      if (candidate.parameters.equals(assumed)) {
        return candidate;
      }
    }
    candidates = best(candidates, given, (from, to) -> from == to);
    candidates =
        best(
            candidates,
            given,
            (from, to) -> from == to || (to.isPreferred() && to.category == from.category));
    if (known.size() < given.size()) {
      candidates = best(candidates, given, (from, to) -> from == UNKNOWN && to.isString());
      int at = given.indexOf(UNKNOWN);
      if (candidates.stream()
              .map(candidate -> candidate.parameters.get(at).category)
              .distinct()
              .count()
          == 1) {
        candidates = best(candidates, given, (from, to) -> from == UNKNOWN && to.isPreferred());
      }
      if (candidates.size() > 1 && !known.isEmpty()) {
        candidates =
            candidates.stream()
                .filter(candidate -> count(assumed, candidate, Type::coercesTo) == given.size())
                .toList();
      }
    }
    return candidates.size() == 1 ? candidates.getFirst() : null;
  }

  private static List<Signature> best(
      List<Signature> candidates, List<Type> given, BiPredicate<Type, Type> fits) {
    long most =
        candidates.stream().mapToLong(candidate -> count(given, candidate, fits)).max().orElse(0);
    return candidates.stream().filter(candidate -> count(given, candidate, fits) == most).toList();
  }

  private static long count(List<Type> given, Signature candidate, BiPredicate<Type, Type> fits) {
    return IntStream.range(0, given.size())
        .filter(i -> fits.test(given.get(i), candidate.parameters.get(i)))
        .count();
  }
}

package dev.sluice.sql.postgres;

import static dev.sluice.sql.postgres.Type.ENUM;
import static dev.sluice.sql.postgres.Type.NUMERIC;
import static dev.sluice.sql.postgres.Type.UNKNOWN;
import static java.util.Objects.requireNonNull;

import dev.sluice.sql.postgres.Signatures.Signature;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Postgres's way to choose among the operators or functions of one name. */
final class Overloads {
  private record Use(String name, List<Type> arguments) {}

  private static final Map<Use, Signature> CHOSEN = new ConcurrentHashMap<>();

  private Overloads() {}

  static Term call(String name, List<Term> arguments) {
    Signature signature = resolve(name, arguments);
    if (name.equals("^") && signature.result() == NUMERIC) {
      Numerics.checkExponent(arguments.getLast());
    }
    return Term.result(
        signature.result(),
        false,
        requireNonNull(signature.routine()),
        signature.coerce(arguments));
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
    return signature == null ? List.of() : signature.parameters();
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
    return CHOSEN.computeIfAbsent(new Use(name, arguments), Overloads::choose);
  }

  /** The steps of "Operator Type Resolution" in Postgres's manual. */
  private static @Nullable Signature choose(Use use) {
    List<Type> given = use.arguments;
    List<Type> known = given.stream().filter(type -> type != UNKNOWN).toList();
    List<Signature> candidates =
        Signatures.named(use.name).stream()
            .filter(candidate ->
                candidate.parameters().size() == given.size()
                    && count(given, candidate, Type::coercesTo) == given.size())
            .toList();
    List<Type> assumed =
        known.size() == 1 ? Collections.nCopies(given.size(), known.getFirst()) : given;
    for (Signature candidate : candidates) {
      if (candidate.parameters().equals(assumed)) {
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
              .map(candidate -> candidate.parameters().get(at).category)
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
        .filter(i -> fits.test(given.get(i), candidate.parameters().get(i)))
        .count();
  }
}

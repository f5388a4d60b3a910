package dev.sluice.sql.postgres;

import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Settles the types of the operators and functions that take arrays of any type. */
final class ArrayCalls {
  private ArrayCalls() {}

  static Term construct(List<Term> items) {
    List<Term> alike = Conversions.unified(items);
    Value.Routine routine =
        alike.getFirst().isArray()
            ? Term.routine("stack", false, ArrayValues::stack)
            : Term.routine("array", false, values -> Value.Array.of(List.of(values)));
    return Term.result(alike.getFirst().type(), true, routine, alike);
  }

  /** The array, then its indexes or bounds. */
  static Term subscript(List<Term> terms, boolean slice) {
    Term array = terms.getFirst();
    if (!isReadable(array) || terms.size() > 1 + ArrayValues.MAX_DIMENSIONS * (slice ? 2 : 1)) {
      throw Overloads.unsupported("[]", terms);
    }
    var arguments = new ArrayList<>(List.of(array));
    for (Term index : terms.subList(1, terms.size())) {
      boolean number = index.type().category == Type.Category.NUMBER;
      arguments.add(
          number
              ? Conversions.explicit(index, Type.INT4, false)
              : Conversions.implicit(index, Type.INT4, false));
    }
    Value.Routine routine =
        slice
            ? Term.routine("slice", true, ArrayValues::slice)
            : Term.routine("element", true, ArrayValues::element);
    return Term.result(array.type(), slice, routine, arguments);
  }

  /** {@code ||}, where a quoted literal counts as an array. */
  static Term join(Term left, Term right) {
    String name =
        !mayBeArray(left) ? "array_prepend" : !mayBeArray(right) ? "array_append" : "array_cat";
    return function(name, List.of(left, right));
  }

  static Term function(String name, List<Term> arguments) {
    boolean single = name.equals("array_ndims") || name.equals("cardinality");
    if (arguments.size() != (single ? 1 : 2)) {
      throw Overloads.unsupported(name, arguments);
    }
    Term array = arguments.getFirst();
    if (name.equals("array_cat")) {
      return combine(
          name, arguments, true, true, values -> ArrayValues.concatenate(values[0], values[1]));
    }
    if (name.equals("array_append")) {
      return combine(
          name, arguments, true, false, values -> ArrayValues.insert(values[0], values[1], true));
    }
    if (name.equals("array_prepend")) {
      return combine(
          name, arguments, false, true, values -> ArrayValues.insert(values[1], values[0], false));
    }
    if (!isReadable(array)) {
      throw Overloads.unsupported(name, arguments);
    }
    Function<Value[], Value> body =
        switch (name) {
          case "array_ndims" -> ArrayValues::dimensionCount;
          case "array_length" -> ArrayValues::length;
          default -> values -> new Value.Int(((Value.Array) values[0]).elements().size());
        };
    return Term.result(
        Type.INT4,
        false,
        Term.routine(name, true, body),
        single
            ? arguments
            : List.of(array, Conversions.implicit(arguments.getLast(), Type.INT4, false)));
  }

  private static Term combine(
      String name,
      List<Term> sides,
      boolean leftIsArray,
      boolean rightIsArray,
      Function<Value[], Value> body) {
    List<Term> elements =
        sides.stream().map(side -> Term.constant(side.type(), Value.NULL)).toList();
    Type type = Conversions.unified(elements).getFirst().type();
    List<Term> arguments =
        List.of(
            Conversions.implicit(sides.getFirst(), type, leftIsArray),
            Conversions.implicit(sides.getLast(), type, rightIsArray));
    return Term.result(type, true, Term.routine(name, false, body), arguments);
  }

  private static boolean mayBeArray(Term term) {
    return term.isArray() || term.type() == Type.UNKNOWN;
  }

  private static boolean isReadable(Term term) {
    return term.isArray() && !term.type().isOpaque();
  }
}

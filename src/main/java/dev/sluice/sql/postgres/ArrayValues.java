package dev.sluice.sql.postgres;

import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Value;
import dev.sluice.sql.Value.Array;
import dev.sluice.sql.Value.Array.Dimension;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Postgres's functions on arrays, which have several dimensions and any lower bounds. */
final class ArrayValues {
  static final int MAX_DIMENSIONS = 6;
  static final Array EMPTY = Array.of(List.of());

  private ArrayValues() {}

  static long upperBound(Dimension dimension) {
    return dimension.lowerBound() + (dimension.length() - 1L);
  }

  static Value map(Array array, UnaryOperator<Value> conversion) {
    var elements = new ArrayList<Value>(array.elements().size());
    for (Value element : array.elements()) {
      elements.add(element instanceof Value.Null ? element : conversion.apply(element));
    }
    return new Array(elements, array.dimensions());
  }

  /** An array of arrays, where NULL counts as an empty one. */
  static Value stack(Value[] parts) {
    List<Dimension> inner = orEmpty(parts[0]).dimensions();
    var elements = new ArrayList<Value>();
    for (Value part : parts) {
      requireFit(orEmpty(part).dimensions().equals(inner) && inner.size() < MAX_DIMENSIONS);
      elements.addAll(orEmpty(part).elements());
    }
    return inner.isEmpty()
        ? EMPTY
        : new Array(elements, joined(List.of(new Dimension(1, parts.length)), inner));
  }

  static Value concatenate(Value left, Value right) {
    if (!(left instanceof Array a && right instanceof Array b)) {
      return left instanceof Array ? left : right;
    }
    if (a.elements().isEmpty() || b.elements().isEmpty()) {
      return a.elements().isEmpty() ? b : a;
    }
    List<Dimension> larger = (b.dimensions().size() > a.dimensions().size() ? b : a).dimensions();
    List<Dimension> inner = larger.subList(1, larger.size());
    var outer = new Dimension(larger.getFirst().lowerBound(), rows(a, inner) + rows(b, inner));
    return new Array(joined(a.elements(), b.elements()), joined(List.of(outer), inner));
  }

  private static int rows(Array array, List<Dimension> inner) {
    List<Dimension> dimensions = array.dimensions();
    if (dimensions.equals(inner)) {
      return 1;
    }
    requireFit(dimensions.subList(1, dimensions.size()).equals(inner));
    return dimensions.getFirst().length();
  }

  static Value insert(Value value, Value element, boolean atEnd) {
    Array array = orEmpty(value);
    requireFit(array.dimensions().size() <= 1);
    List<Value> elements =
        atEnd
            ? joined(array.elements(), List.of(element))
            : joined(List.of(element), array.elements());
    int lowerBound = array.elements().isEmpty() ? 1 : array.dimensions().getFirst().lowerBound();
    return new Array(elements, List.of(new Dimension(lowerBound, elements.size())));
  }

  /** The array, then an index for each of its dimensions. */
  static Value element(Value[] arguments) {
    Array array = (Array) arguments[0];
    if (array.dimensions().size() != arguments.length - 1) {
      return Value.NULL;
    }
    long position = 0;
    for (int i = 1; i < arguments.length; i++) {
      Dimension dimension = array.dimensions().get(i - 1);
      long offset = Numbers.integer(arguments[i]) - dimension.lowerBound();
      if (offset < 0 || offset >= dimension.length()) {
        return Value.NULL;
      }
      position = position * dimension.length() + offset;
    }
    return array.elements().get((int) position);
  }

  /** The array, then a pair of bounds for each of its first dimensions. */
  static Value slice(Value[] arguments) {
    Array array = (Array) arguments[0];
    if (array.dimensions().size() < arguments.length / 2) {
      return EMPTY;
    }
    var dimensions = new ArrayList<Dimension>();
    int[] positions = {0};
    for (Dimension whole : array.dimensions()) {
      int pair = 1 + 2 * dimensions.size();
      boolean bounded = pair < arguments.length;
      long first = bounded ? Math.max(0, Numbers.integer(arguments[pair]) - whole.lowerBound()) : 0;
      long end =
          Math.min(
              whole.length(),
              bounded
                  ? Numbers.integer(arguments[pair + 1]) - whole.lowerBound() + 1
                  : whole.length());
      if (first >= end) {
        return EMPTY;
      }
      dimensions.add(new Dimension(1, (int) (end - first)));
      positions =
          Arrays.stream(positions)
              .flatMap(
                  row -> IntStream.range((int) first, (int) end).map(i -> row * whole.length() + i))
              .toArray();
    }
    return new Array(Arrays.stream(positions).mapToObj(array.elements()::get).toList(), dimensions);
  }

  static Value dimensionCount(Value[] arguments) {
    int count = ((Array) arguments[0]).dimensions().size();
    return count == 0 ? Value.NULL : new Value.Int(count);
  }

  static Value length(Value[] arguments) {
    List<Dimension> dimensions = ((Array) arguments[0]).dimensions();
    long which = Numbers.integer(arguments[1]);
    return which < 1 || which > dimensions.size()
        ? Value.NULL
        : new Value.Int(dimensions.get((int) which - 1).length());
  }

  private static Array orEmpty(Value value) {
    return value instanceof Array array ? array : EMPTY;
  }

  private static <T> List<T> joined(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static void requireFit(boolean fits) {
    if (!fits) {
      throw new EvaluationException("The dimensions of the arrays do not fit together.");
    }
  }
}

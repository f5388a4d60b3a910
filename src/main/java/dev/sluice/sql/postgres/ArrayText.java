package dev.sluice.sql.postgres;

import dev.sluice.sql.Value;
import dev.sluice.sql.Value.Array;
import dev.sluice.sql.Value.Array.Dimension;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;

/**
 * Arrays as {@code {a,"b c",NULL}}, after bounds such as {@code [0:2]=} if they do not start at 1.
 */
final class ArrayText {
  private final Type type;
  private final Cursor in;
  private final List<Value> elements = new ArrayList<>();
  private final int[] lengths = new int[ArrayValues.MAX_DIMENSIONS];
  private int dimensionCount;

  private ArrayText(Type type, String text) {
    this.type = type;
    this.in = new Cursor(text, "array such as '{a,b}'");
  }

  static Value read(Type type, String text) {
    return new ArrayText(type, text).array();
  }

  private Value array() {
    var stated = new ArrayList<Dimension>();
    in.skipBlanks();
    while (in.accept("[")) {
      int lower = bound(":");
      stated.add(new Dimension(lower, Math.toIntExact(bound("]") + 1L - lower)));
    }
    in.require(stated.isEmpty() || in.accept("="));
    in.skipBlanks();
    level(0);
    in.skipBlanks();
    in.require(in.atEnd() && (stated.isEmpty() || stated.size() == dimensionCount));
    var dimensions = new ArrayList<Dimension>();
    for (int i = 0; i < dimensionCount; i++) {
      dimensions.add(stated.isEmpty() ? new Dimension(1, lengths[i]) : stated.get(i));
      in.require(dimensions.getLast().length() == lengths[i]);
    }
    return new Array(elements, dimensions);
  }

  private int bound(String closer) {
    int bound = Math.toIntExact((in.sign() < 0 ? -1 : 1) * in.digits(1, 10));
    in.expect(closer);
    return bound;
  }

  private void level(int depth) {
    in.require(in.accept("{") && depth < lengths.length);
    in.skipBlanks();
    if (depth == 0 && in.accept("}")) {
      return;
    }
    int count = 0;
    do {
      in.skipBlanks();
      if (in.peek() == '{') {
        level(depth + 1);
      } else {
        in.require(dimensionCount == 0 || dimensionCount == depth + 1);
        dimensionCount = depth + 1;
        elements.add(element());
      }
      in.skipBlanks();
      count++;
    } while (in.accept(","));
    in.require(in.accept("}") && (lengths[depth] == 0 || lengths[depth] == count));
    lengths[depth] = count;
  }

  private Value element() {
    boolean quoted = in.accept("\"");
    boolean plain = !quoted;
    var text = new StringBuilder();
    int kept = 0;
    while (quoted ? !in.accept("\"") : in.peek() != ',' && in.peek() != '}') {
      boolean escaped = in.accept("\\");
      char c = in.take();
      in.require(quoted || escaped || (c != '"' && c != '{'));
      text.append(c);
      plain &= !escaped;
      kept = quoted || escaped || !ValueText.isBlank(c) ? text.length() : kept;
    }
    in.require(quoted || kept > 0);
    String value = text.substring(0, kept);
    return plain && value.equalsIgnoreCase("null") ? Value.NULL : ValueText.read(type, value);
  }

  static String print(Type type, Array array) {
    var out = new StringBuilder();
    if (array.dimensions().stream().anyMatch(dimension -> dimension.lowerBound() != 1)) {
      for (Dimension dimension : array.dimensions()) {
        out.append('[')
            .append(dimension.lowerBound())
            .append(':')
            .append(ArrayValues.upperBound(dimension))
            .append(']');
      }
      out.append('=');
    }
    return array.elements().isEmpty()
        ? "{}"
        : out + print(type, array.dimensions(), array.elements().iterator());
  }

  private static String print(Type type, List<Dimension> dimensions, Iterator<Value> elements) {
    if (dimensions.isEmpty()) {
      Value element = elements.next();
      return element instanceof Value.Null ? "NULL" : quoteIfNeeded(ValueText.print(type, element));
    }
    var items = new StringJoiner(",", "{", "}");
    for (int i = 0; i < dimensions.getFirst().length(); i++) {
      items.add(print(type, dimensions.subList(1, dimensions.size()), elements));
    }
    return items.toString();
  }

  private static String quoteIfNeeded(String text) {
    boolean needed =
        text.isEmpty()
            || text.equalsIgnoreCase("null")
            || text.chars().anyMatch(c -> "{},\"\\".indexOf(c) >= 0 || ValueText.isBlank((char) c));
    return needed ? '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"' : text;
  }
}

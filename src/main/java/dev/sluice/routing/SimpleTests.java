package dev.sluice.routing;

import dev.sluice.routing.Subject.Reading;
import dev.sluice.routing.Trigger.Keys;
import dev.sluice.routing.Trigger.Range;
import dev.sluice.sql.Casts;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Expr.Call;
import dev.sluice.sql.Expr.Literal;
import dev.sluice.sql.NumericOperands;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the triggers out of a test that is neither an AND nor an OR. */
final class SimpleTests {
  private static final List<Trigger> NEVER =
      List.of(Keys.of(Subject.whole(Literal.NULL), List.of()));

  private SimpleTests() {}

  /** Each of these fires for every row that passes the test, so any one of them will do. */
  static List<Trigger> impliedBy(Expr test) {
    if (test instanceof Literal(Value value)
        && (value.equals(Casts.of(false)) || Casts.isUnknown(value))) {
      return NEVER;
    }
    // A numeric equals both a text and a number, so it has no one place in a hash table or a range.
    List<Trigger> triggers =
        test instanceof Call call && !NumericOperands.occurIn(test) ? ofCall(call) : List.of();
    // Without constants a test has few variants, so many filters share its evaluation.
    return triggers.isEmpty() && !test.contains(SimpleTests::isConstant)
        ? List.of(truthOf(test))
        : triggers;
  }

  static Trigger truthOf(Expr test) {
    return Keys.of(Subject.whole(Expr.call(Operator.IS_TRUE, test)), List.of(Literal.TRUE.value()));
  }

  static boolean isTruth(Keys keys) {
    return keys.subject().expr() instanceof Call call && call.operator() == Operator.IS_TRUE;
  }

  private static boolean isConstant(Expr expr) {
    return expr instanceof Literal literal && !(literal.value() instanceof Value.Routine);
  }

  private static List<Trigger> ofCall(Call call) {
    List<Expr> operands = call.arguments();
    return switch (call.operator()) {
      case IS_NULL -> List.of(truthOf(call));
      case IS_TRUE -> impliedBy(operands.getFirst());
      case IN_LIST -> inList(operands);
      case BETWEEN -> range(operands.get(0), constant(operands.get(1)), constant(operands.get(2)));
      default -> {
        if (operands.size() == 2 && operands.get(1) instanceof Literal right) {
          yield subjectFirst(call.operator(), operands.get(0), right.value());
        }
        if (operands.size() == 2 && operands.get(0) instanceof Literal left) {
          yield constantFirst(call.operator(), left.value(), operands.get(1));
        }
        yield List.of();
      }
    };
  }

  private static List<Trigger> subjectFirst(Operator operator, Expr subject, Value constant) {
    return switch (operator) {
      case LESS, LESS_OR_EQUAL -> range(subject, null, constant);
      case LIKE -> constant instanceof Value.Text pattern ? prefix(subject, pattern) : List.of();
      case IN_ARRAY -> anyPart(Subject.whole(subject), Reading.ARRAY_ELEMENTS, constant);
      case IN_JSON, IN_JSON_ARRAY ->
          anyPart(Subject.whole(subject), Reading.JSON_MEMBERS, constant);
      case ARRAY_CONTAINS -> {
        var elements = new Subject(subject, Reading.ARRAY_ELEMENTS);
        yield elements(constant).stream().map(element -> key(elements, element)).toList();
      }
      default -> symmetric(operator, subject, constant);
    };
  }

  private static List<Trigger> constantFirst(Operator operator, Value constant, Expr subject) {
    return switch (operator) {
      case LESS, LESS_OR_EQUAL -> range(subject, constant, null);
      case IN_ARRAY -> List.of(key(new Subject(subject, Reading.ARRAY_ELEMENTS), constant));
      case IN_JSON -> List.of(key(new Subject(subject, Reading.JSON_MEMBERS), constant));
      case IN_JSON_ARRAY ->
          constantFirst(Operator.IN_JSON, constant, Expr.call(Operator.ARRAY_OR_ERROR, subject));
      case ARRAY_CONTAINS -> {
        var orEmpty = new ArrayList<>(elements(constant));
        orEmpty.add(Value.NULL);
        yield List.of(Keys.of(new Subject(subject, Reading.ARRAY_ELEMENTS), orEmpty));
      }
      default -> symmetric(operator, subject, constant);
    };
  }

  private static List<Trigger> symmetric(Operator operator, Expr subject, Value constant) {
    return switch (operator) {
      case EQUAL, IS -> List.of(key(Subject.whole(subject), constant));
      case ARRAY_OVERLAPS ->
          anyPart(new Subject(subject, Reading.ARRAY_ELEMENTS), Reading.ARRAY_ELEMENTS, constant);
      case OVERLAPS ->
          anyPart(new Subject(subject, Reading.JSON_MEMBERS), Reading.JSON_MEMBERS, constant);
      default -> List.of();
    };
  }

  private static Trigger key(Subject subject, Value value) {
    return Keys.of(subject, List.of(value));
  }

  private static List<Trigger> anyPart(Subject subject, Reading reading, Value collection) {
    try {
      return List.of(Keys.of(subject, reading.parts(collection)));
    } catch (EvaluationException malformed) {
      // Whoever evaluates the filter reports it.
      return List.of();
    }
  }

  private static List<Value> elements(Value constant) {
    return constant instanceof Value.Array array ? array.elements() : List.of();
  }

  private static List<Trigger> inList(List<Expr> operands) {
    var hashes = new int[operands.size() - 1];
    int count = 0;
    for (Expr operand : operands.subList(1, operands.size())) {
      if (!(operand instanceof Literal item)) {
        return List.of();
      }
      if (!Casts.isUnknown(item.value())) {
        hashes[count++] = ValueHash.of(item.value());
      }
    }
    return List.of(new Keys(Subject.whole(operands.getFirst()), Arrays.copyOf(hashes, count)));
  }

  private static @Nullable Value constant(Expr expr) {
    return expr instanceof Literal literal ? literal.value() : null;
  }

  private static List<Trigger> range(Expr subject, @Nullable Value low, @Nullable Value high) {
    if ((low != null && Casts.isUnknown(low)) || (high != null && Casts.isUnknown(high))) {
      return NEVER;
    }
    return low == null && high == null
        ? List.of()
        : List.of(new Range(Subject.whole(subject), low, high));
  }

  private static List<Trigger> prefix(Expr subject, Value.Text pattern) {
    var prefix = new byte[pattern.length() + 1];
    int length = 0;
    int end = pattern.offset() + pattern.length();
    int at = pattern.offset();
    for (byte[] utf8 = pattern.utf8(); at < end && utf8[at] != '%' && utf8[at] != '_'; at++) {
      if (utf8[at] == '\\' && ++at == end) {
        return List.of();
      }
      prefix[length++] = utf8[at];
    }
    var low = new Value.Text(prefix, 0, length);
    if (at == end) {
      return List.of(key(Subject.whole(subject), low));
    }
    // UTF-8 never has this byte, so it sorts after all that can follow the prefix.
    prefix[length] = (byte) 0xff;
    return length == 0 ? List.of() : range(subject, low, new Value.Text(prefix, 0, length + 1));
  }
}

package dev.sluice.sql;

import dev.sluice.sql.Expr.Call;
import dev.sluice.sql.Expr.Column;
import dev.sluice.sql.Expr.Literal;
import dev.sluice.sql.Expr.RequestData;
import dev.sluice.sql.Expr.Slot;
import dev.sluice.sql.Expr.TableFact;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

/**
 * Gives rewordings of an expression one tree. Stored data is reused where trees are equal, so a
 * rewrite may be missed but must never change a result.
 */
final class CanonicalForm {
  private static final Comparator<Expr> ORDER = CanonicalForm::compare;

  private CanonicalForm() {}

  static Expr call(Operator operator, List<Expr> arguments) {
    if (operator == Operator.IS && arguments.contains(Literal.NULL)) {
      return new Call(
          Operator.IS_NULL, List.of(arguments.get(1 - arguments.indexOf(Literal.NULL))));
    }
    return new Call(
        operator,
        switch (operator) {
          case AND, OR -> flatten(operator, arguments);
          case EQUAL, NOT_EQUAL, IS -> sorted(arguments);
          default -> arguments;
        });
  }

  /** Joins expressions of which only the truth matters, so that a lone one needs no wrapper. */
  static Expr filter(Operator junction, List<Expr> filters) {
    List<Expr> operands = flatten(junction, filters);
    if (operands.remove(Expr.Literal.TRUE) && junction == Operator.OR) {
      return Expr.Literal.TRUE;
    }
    if (operands.isEmpty() && junction == Operator.AND) {
      return Expr.Literal.TRUE;
    }
    return operands.size() == 1 ? operands.getFirst() : new Call(junction, operands);
  }

  private static List<Expr> flatten(Operator junction, List<Expr> arguments) {
    var operands = new TreeSet<>(ORDER);
    for (Expr argument : arguments) {
      operands.addAll(argument.operandsOf(junction));
    }
    return new ArrayList<>(operands);
  }

  private static List<Expr> sorted(List<Expr> arguments) {
    var sorted = new ArrayList<>(arguments);
    sorted.sort(ORDER);
    return sorted;
  }

  static int compare(Expr left, Expr right) {
    int order = Integer.compare(rank(left), rank(right));
    if (order != 0) {
      return order;
    }
    return switch (left) {
      case Literal literal -> compareLiterals(literal.value(), ((Literal) right).value());
      case Column column -> compareColumns(column, (Column) right);
      case TableFact fact -> compareFacts(fact, (TableFact) right);
      case Slot slot -> Integer.compare(slot.index(), ((Slot) right).index());
      case RequestData data -> data.name().compareTo(((RequestData) right).name());
      case Call call -> compareCalls(call, (Call) right);
    };
  }

  private static int rank(Expr expr) {
    return switch (expr) {
      case Column _ -> 0;
      case TableFact _ -> 1;
      case Slot _ -> 2;
      case RequestData _ -> 3;
      case Call _ -> 4;
      case Literal _ -> 5;
    };
  }

  private static int compareLiterals(Value left, Value right) {
    int order = Casts.typeName(left).compareTo(Casts.typeName(right));
    if (order != 0 || left instanceof Value.Null) {
      return order;
    }
    // Values that compare as equal may still behave differently: 1.0 and 1.00, or 0 and -0.
    return switch (left) {
      case Value.PostgresValue _ ->
          left.equals(right) ? 0 : spelling(left).compareTo(spelling(right));
      case Value.Real real -> Double.compare(real.value(), ((Value.Real) right).value());
      default -> Comparison.compare(left, right);
    };
  }

  private static String spelling(Value value) {
    if (!(value instanceof Value.Array array)) {
      return value.toString();
    }
    var spelling = new StringBuilder(array.dimensions().toString());
    for (Value element : array.elements()) {
      String text = element.toString();
      spelling.append(element instanceof Value.Null ? -1 : text.length()).append(':').append(text);
    }
    return spelling.toString();
  }

  private static int compareColumns(Column left, Column right) {
    int order = Integer.compare(left.source(), right.source());
    return order != 0 ? order : left.name().compareTo(right.name());
  }

  private static int compareFacts(TableFact left, TableFact right) {
    int order = Integer.compare(left.source(), right.source());
    return order != 0 ? order : left.kind().name().compareTo(right.kind().name());
  }

  private static int compareCalls(Call left, Call right) {
    int order = left.operator().id().compareTo(right.operator().id());
    if (order == 0) {
      order = Integer.compare(left.arguments().size(), right.arguments().size());
    }
    for (int i = 0; order == 0 && i < left.arguments().size(); i++) {
      order = compare(left.arguments().get(i), right.arguments().get(i));
    }
    return order;
  }
}

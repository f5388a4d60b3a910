package dev.sluice.routing;

import static dev.sluice.sql.Expr.call;

import dev.sluice.plan.Dice;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Row;
import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Short ways to write filters, rows and searches. */
final class Filters {
  private Filters() {}

  static Expr column(int position) {
    return new Expr.Slot(position);
  }

  /** A list stands for a Postgres array. */
  static Value value(Object plain) {
    return plain instanceof List<?> elements
        ? Value.Array.of(elements.stream().map(Filters::value).toList())
        : plain instanceof Value value ? value : Dice.values(plain).getFirst();
  }

  /** Operands that are not expressions become literals. */
  static Expr test(Operator operator, Object... operands) {
    return call(
        operator,
        Stream.of(operands)
            .map(operand -> operand instanceof Expr expr ? expr : new Expr.Literal(value(operand)))
            .toList());
  }

  static Expr in(Expr subject, Stream<?> items) {
    return test(Operator.IN_LIST, Stream.concat(Stream.of(subject), items).toArray());
  }

  static Row row(Object... values) {
    return Stream.of(values).map(Filters::value).toList()::get;
  }

  static <T> List<T> candidates(PredicateIndex<T> index, Row row) {
    var found = new ArrayList<T>();
    index.forEachCandidate(row, found::add);
    return found;
  }
}

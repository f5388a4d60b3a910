package dev.sluice.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * An expression whose names are resolved. It holds no positions and no modes, and {@link #call}
 * builds it in canonical form, so equal trees behave alike and most rewordings give equal trees.
 */
public sealed interface Expr {
  /**
   * Computes the value. Columns and table facts must first be replaced by slots or literals.
   *
   * @throws EvaluationException if an operand is malformed
   */
  Value evaluate(Scope scope);

  record Literal(Value value) implements Expr {
    public static final Literal NULL = new Literal(Value.NULL);
    public static final Literal TRUE = new Literal(new Value.Int(1));

    @Override
    public Value evaluate(Scope scope) {
      return value;
    }
  }

  /** A column of one of a query's numbered sources. In a plan the only source is 0, the row. */
  record Column(int source, String name) implements Expr {
    @Override
    public Value evaluate(Scope scope) {
      throw new IllegalStateException("Column " + name + " is not bound");
    }
  }

  /** Something about the table that a source's row came from. */
  record TableFact(int source, Kind kind) implements Expr {
    public enum Kind {
      SCHEMA,
      TABLE_NAME,
      TABLE_SUFFIX
    }

    @Override
    public Value evaluate(Scope scope) {
      throw new IllegalStateException(kind + " is not bound");
    }
  }

  /** A value that the scope holds by position. */
  record Slot(int index) implements Expr {
    @Override
    public Value evaluate(Scope scope) {
      return scope.slot(index);
    }
  }

  /** One of the JSON objects that come with a request. Only the token can be trusted. */
  enum RequestData implements Expr {
    TOKEN,
    CONNECTION,
    SUBSCRIPTION;

    @Override
    public Value evaluate(Scope scope) {
      return scope.document(this).toText();
    }
  }

  record Call(Operator operator, List<Expr> arguments) implements Expr {
    public Call {
      arguments =
          operator == Operator.IN_LIST
              ? ConstantList.ifLong(List.copyOf(arguments))
              : List.copyOf(arguments);
    }

    @Override
    public Value evaluate(Scope scope) {
      return Evaluator.evaluate(operator, arguments, scope);
    }
  }

  static Expr call(Operator operator, List<Expr> arguments) {
    return CanonicalForm.call(operator, arguments);
  }

  static Expr call(Operator operator, Expr... arguments) {
    return call(operator, List.of(arguments));
  }

  /** A filter that passes when all of these do. */
  static Expr allOf(List<Expr> filters) {
    return CanonicalForm.filter(Operator.AND, filters);
  }

  /** A filter that passes when one of these does. */
  static Expr anyOf(List<Expr> filters) {
    return CanonicalForm.filter(Operator.OR, filters);
  }

  /** A total order that depends on nothing but the two trees. */
  static int compare(Expr left, Expr right) {
    return CanonicalForm.compare(left, right);
  }

  /** Whether the value is true, as {@code WHERE} asks. */
  default boolean holds(Scope scope) {
    return Casts.isTrue(evaluate(scope));
  }

  /** The operands if this is a call of that operator, or else just this. */
  default List<Expr> operandsOf(Operator operator) {
    return this instanceof Call call && call.operator() == operator
        ? call.arguments()
        : List.of(this);
  }

  /** This node and all below it, parents first. */
  default List<Expr> nodes() {
    var nodes = new ArrayList<Expr>();
    collect(this, nodes);
    return nodes;
  }

  private static void collect(Expr expr, List<Expr> nodes) {
    nodes.add(expr);
    if (expr instanceof Call call) {
      for (Expr argument : call.arguments()) {
        collect(argument, nodes);
      }
    }
  }

  default boolean contains(Predicate<Expr> wanted) {
    if (this instanceof Call call) {
      for (Expr argument : call.arguments()) {
        if (argument.contains(wanted)) {
          return true;
        }
      }
    }
    return wanted.test(this);
  }

  default int depth() {
    int below = 0;
    if (this instanceof Call call) {
      for (Expr argument : call.arguments()) {
        below = Math.max(below, argument.depth());
      }
    }
    return below + 1;
  }

  default Expr replaceLeaves(UnaryOperator<Expr> replacement) {
    if (!(this instanceof Call call)) {
      return replacement.apply(this);
    }
    var arguments = new ArrayList<Expr>();
    for (Expr argument : call.arguments()) {
      arguments.add(argument.replaceLeaves(replacement));
    }
    return call(call.operator(), arguments);
  }
}

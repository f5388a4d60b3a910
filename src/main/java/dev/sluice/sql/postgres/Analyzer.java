package dev.sluice.sql.postgres;

import dev.sluice.sql.Casts;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import dev.sluice.sql.SqlException;
import dev.sluice.sql.Value;
import dev.sluice.sql.postgres.Node.Form;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Gives each part of a parsed clause its type, and turns it into an expression. */
final class Analyzer {
  static final String NO_CLOCK =
      "A clause cannot read the clock, because a row is judged only when it changes. Pass the time as a parameter.";

  private static final int QUOTED_LENGTH = 120;
  private static final int MAX_ARRAYS_PRINTED = 4;

  private final List<TypedColumn> columns;
  private final Set<String> used = new TreeSet<>();
  private final Collations collations;
  private final Comparisons comparisons;
  private int arraysPrinted;

  /** With {@code postgresOnly}, what only Postgres could evaluate is allowed. */
  Analyzer(List<TypedColumn> columns, boolean postgresOnly) {
    this.columns = columns;
    this.collations = new Collations(columns, postgresOnly);
    this.comparisons = new Comparisons(collations, postgresOnly);
  }

  Set<String> usedColumns() {
    return Collections.unmodifiableSet(used);
  }

  Expr condition(Node node) {
    Expr expr = at(node, () -> Conversions.implicit(term(node), Type.BOOL, false)).expr();
    // As a comparison, a boolean column can be indexed.
    return node.form() == Form.COLUMN ? Expr.call(Operator.EQUAL, expr, Expr.Literal.TRUE) : expr;
  }

  private Term term(Node node) {
    return at(node, () -> analyze(node));
  }

  private static Term at(Node node, Supplier<Term> step) {
    try {
      return step.get();
    } catch (Refusal | EvaluationException e) {
      String sql = node.sql();
      String quoted =
          sql.length() > QUOTED_LENGTH
              ? sql.substring(0, sql.offsetByCodePoints(QUOTED_LENGTH, -1)) + "..."
              : sql;
      throw new SqlException(node.span(), "In " + quoted + ": " + e.getMessage());
    }
  }

  private Term analyze(Node node) {
    List<Node> operands = node.operands();
    return switch (node.form()) {
      case COLUMN -> column(node.name());
      case NUMBER -> number(node.name());
      case STRING -> Term.constant(Type.UNKNOWN, Value.Text.of(node.name()));
      case BOOLEAN -> Term.constant(Type.BOOL, Casts.of(node.name().equals("true")));
      case NULL -> Term.constant(Type.UNKNOWN, Value.NULL);
      case AND ->
          Term.bool(
              Comparisons.junction(Operator.AND, operands.stream().map(this::condition).toList()));
      case OR ->
          Term.bool(
              Comparisons.junction(Operator.OR, operands.stream().map(this::condition).toList()));
      case NOT -> Term.bool(Term.call(Operator.NOT, condition(operands.getFirst())));
      case IS -> Term.bool(test(node.name(), operands.getFirst()));
      case NOT_DISTINCT -> Term.bool(notDistinct(operands.getFirst(), operands.getLast()));
      case BETWEEN, BETWEEN_SYMMETRIC ->
          Term.bool(comparisons.between(terms(operands), node.form() == Form.BETWEEN_SYMMETRIC));
      case IN ->
          Term.bool(
              comparisons.in(
                  term(operands.getFirst()), terms(operands.subList(1, operands.size()))));
      case ANY, ALL ->
          Term.bool(
              comparisons.quantified(
                  node.name(),
                  node.form() == Form.ALL,
                  term(operands.getFirst()),
                  term(operands.getLast())));
      case CALL ->
          node.name().equals("concat") ? concat(operands) : call(node.name(), terms(operands));
      case AT_TIME_ZONE -> TimeZones.at(term(operands.getFirst()), term(operands.getLast()));
      case CAST, ARRAY_CAST -> {
        Term cast =
            cast(operands.getFirst(), Type.named(node.name()), node.form() == Form.ARRAY_CAST);
        yield Conversions.modified(
            cast,
            operands.stream().skip(1).map(modifier -> Integer.valueOf(modifier.name())).toList());
      }
      case ARRAY -> ArrayCalls.construct(terms(operands));
      case SUBSCRIPT, SLICE -> ArrayCalls.subscript(terms(operands), node.form() == Form.SLICE);
      case ROW ->
          throw new Refusal("Rows cannot be compared in a shape. Compare the columns one by one.");
    };
  }

  private List<Term> terms(List<Node> nodes) {
    var terms = new ArrayList<Term>(nodes.size());
    nodes.forEach(node -> terms.add(term(node)));
    return terms;
  }

  private TypedColumn find(String name) {
    for (TypedColumn column : columns) {
      if (column.name().equals(name)) {
        used.add(column.name());
        return column;
      }
    }
    throw new Refusal(
        "The table has no such column. A name is in lower case unless it has double quotes, and text takes single quotes.");
  }

  private Term column(String name) {
    TypedColumn column = find(name);
    Type type = Type.of(column);
    Expr leaf = new Expr.Column(0, column.name());
    boolean heldAsText =
        type.isOpaque()
            || (!column.isArray() && (type.isString() || type == Type.UUID || type == Type.ENUM));
    return heldAsText
        ? new Term(type, column.isArray(), leaf, column.collation())
        : Conversions.read(
            new Term(Type.TEXT, false, leaf, column.collation()), type, column.isArray());
  }

  private static Term number(String digits) {
    boolean whole = digits.indexOf('.') < 0 && digits.indexOf('e') < 0;
    if (whole && Casts.parseNumber(digits, true) instanceof Value.Int integer) {
      return Term.constant(
          integer.value() == (int) integer.value() ? Type.INT4 : Type.INT8, integer);
    }
    return Term.constant(Type.NUMERIC, Numerics.read(digits));
  }

  private Expr test(String what, Node subject) {
    return switch (what) {
      case "null" -> isNull(subject);
      case "true" -> Term.call(Operator.IS_TRUE, condition(subject));
      case "false" -> Term.call(Operator.IS_FALSE, condition(subject));
      default -> Term.call(Operator.IS_NULL, condition(subject));
    };
  }

  private Expr isNull(Node subject) {
    Expr operand = term(subject).expr();
    if (subject.form() == Form.COLUMN) {
      TypedColumn column = find(subject.name());
      if (column.kind() == TypedColumn.Kind.COMPOSITE && !column.isArray()) {
        throw new Refusal("A column of a composite type cannot be tested in a shape.");
      }
      operand = new Expr.Column(0, column.name());
    }
    return Term.call(Operator.IS_NULL, operand);
  }

  private Expr notDistinct(Node left, Node right) {
    if (left.form() == Form.NULL || right.form() == Form.NULL) {
      return isNull(left.form() == Form.NULL ? right : left);
    }
    return comparisons.notDistinct(term(left), term(right));
  }

  /** A cast of ARRAY[...] goes to its items, which then need no type in common. */
  private Term cast(Node operand, Type type, boolean toArray) {
    if (!toArray || operand.form() != Form.ARRAY) {
      return Conversions.explicit(toArray ? term(operand) : toBePrinted(operand), type, toArray);
    }
    var items = new ArrayList<Term>();
    for (Node item : operand.operands()) {
      Term term = item.form() == Form.ARRAY ? cast(item, type, true) : term(item);
      items.add(Conversions.explicit(term, type, term.isArray()));
    }
    return items.isEmpty()
        ? new Term(type, true, new Expr.Literal(ArrayValues.EMPTY), null)
        : ArrayCalls.construct(items);
  }

  private Term call(String name, List<Term> arguments) {
    if (arguments.size() == 2 && Comparisons.knows(name)) {
      return Term.bool(comparisons.compare(name, arguments.getFirst(), arguments.getLast()));
    }
    return switch (name) {
      case "now", "clock_timestamp", "statement_timestamp", "transaction_timestamp" ->
          throw new Refusal(NO_CLOCK);
      case "coalesce" -> {
        List<Term> alike = Conversions.unified(arguments);
        Expr first = Term.call(Operator.COALESCE, alike.stream().map(Term::expr).toList());
        yield new Term(
            alike.getFirst().type(), alike.getFirst().isArray(), first, Term.collationOf(alike));
      }
      case "greatest", "least" -> comparisons.extreme(name, Conversions.unified(arguments));

      case "lower", "upper" -> {
        Term text = Overloads.resolve(name, arguments).coerce(arguments).getFirst();
        yield collations.mapCase(text, name.equals("upper"), text.collation());
      }
      case "array_cat",
          "array_append",
          "array_prepend",
          "array_ndims",
          "array_length",
          "cardinality" ->
          ArrayCalls.function(name, arguments);
      default ->
          name.equals("||") && arguments.size() == 2
              ? join(arguments)
              : Overloads.call(name, arguments);
    };
  }

  private static Term join(List<Term> sides) {
    if (sides.stream().anyMatch(Term::isArray)) {
      return ArrayCalls.join(sides.getFirst(), sides.getLast());
    }
    if (sides.stream().noneMatch(side -> side.type().coercesTo(Type.TEXT))
        || sides.stream().anyMatch(side -> side.type().isOpaque())) {
      throw Overloads.unsupported("||", sides);
    }
    List<Term> texts =
        sides.stream().map(side -> Conversions.explicit(side, Type.TEXT, false)).toList();
    return new Term(
        Type.TEXT,
        false,
        Term.call(Operator.CONCAT, texts.getFirst().expr(), texts.getLast().expr()),
        Term.collationOf(texts));
  }

  /** Unlike a cast to text, this keeps the padding of char(n) and prints a boolean as t or f. */
  private Term concat(List<Node> arguments) {
    if (arguments.isEmpty()) {
      throw Overloads.unsupported("concat", List.of());
    }
    List<Term> texts = arguments.stream().map(this::toBePrinted).map(Conversions::printed).toList();
    return Term.result(Type.TEXT, false, Term.routine("concat", false, Texts::concat), texts);
  }

  /** Printing an array can double its text, so doing it again and again would fill the memory. */
  private Term toBePrinted(Node node) {
    Term term = term(node);
    if (term.isArray() && node.form() != Form.COLUMN && ++arraysPrinted > MAX_ARRAYS_PRINTED) {
      throw new Refusal(
          "The clause turns more than the limit of "
              + MAX_ARRAYS_PRINTED
              + " computed arrays into text.");
    }
    return term;
  }
}

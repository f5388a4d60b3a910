package dev.sluice.sql.postgres;

import dev.sluice.sql.Span;
import dev.sluice.sql.SqlException;
import dev.sluice.sql.Token;
import dev.sluice.sql.Token.Kind;
import dev.sluice.sql.Tokens;
import dev.sluice.sql.postgres.Node.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses an expression by Postgres's grammar, and prints each part as it goes. */
final class Parser {
  /** Loosest first. */
  private enum Level {
    NONE,
    OR,
    AND,
    NOT,
    IS,
    COMPARISON,
    MEMBERSHIP,
    OTHER,
    SUM,
    PRODUCT,
    POWER,
    ZONE,
    SIGN,
    CAST
  }

  private static final Map<String, String> TYPE_ALIASES =
      Map.of(
          "boolean",
          "bool",
          "smallint",
          "int2",
          "int",
          "int4",
          "integer",
          "int4",
          "bigint",
          "int8",
          "decimal",
          "numeric",
          "real",
          "float4",
          "float",
          "float8",
          "char",
          "bpchar",
          "character",
          "bpchar");

  private final Tokens tokens;
  private final Map<Integer, String> params;
  private long paramLength;

  private Parser(String text, Map<Integer, String> params) {
    this.tokens = Tokens.ofPostgres(text);
    this.params = params;
  }

  static Node parse(String text, Map<Integer, String> params) {
    var parser = new Parser(text, params);
    Node clause = parser.expression();
    parser.tokens.expectEnd();
    return clause;
  }

  private Node expression() {
    return tighterThan(Level.NONE);
  }

  private Node tighterThan(Level floor) {
    return tokens.nested(() -> {
      Node left = prefixed();
      for (Level level = level(); level.compareTo(floor) > 0; level = level()) {
        left = continued(left, level);
      }
      return left;
    });
  }

  /** That of the operator which comes next, if one does. */
  private Level level() {
    Token token = tokens.at("not") ? tokens.peekSecond() : tokens.peek();
    Level level =
        switch (token.is(token.value()) ? token.value() : "") {
          case "or" -> Level.OR;
          case "and" -> Level.AND;
          case "is", "isnull", "notnull" -> Level.IS;
          case "=", "<>", "!=", "<", "<=", ">", ">=" -> Level.COMPARISON;
          case "between", "in", "like", "ilike" -> Level.MEMBERSHIP;
          case "+", "-" -> Level.SUM;
          case "*", "/", "%" -> Level.PRODUCT;
          case "^" -> Level.POWER;
          case "at" -> Level.ZONE;
          case "::" -> Level.CAST;
          case "similar", "escape", "collate", "overlaps" -> throw unsupported(token);
          default -> token.isOperator() ? Level.OTHER : Level.NONE;
        };
    return tokens.at("not") && level != Level.MEMBERSHIP ? Level.NONE : level;
  }

  private Node continued(Node left, Level level) {
    return switch (level) {
      case OR -> junction(left, Form.OR, level);
      case AND -> junction(left, Form.AND, level);
      case IS -> test(left);
      case MEMBERSHIP -> membership(left);
      case ZONE -> {
        List.of("at", "time", "zone").forEach(tokens::expect);
        yield infix(Form.AT_TIME_ZONE, "", left, "AT TIME ZONE", tighterThan(level));
      }
      case CAST -> {
        tokens.take();
        yield cast(left, typeName());
      }
      default -> {
        String operator = tokens.take().value().replace("!=", "<>");
        yield binary(left, operator, operator, level);
      }
    };
  }

  /** A chain is one node, so that its length costs no depth. */
  private Node junction(Node first, Form form, Level level) {
    var operands = new ArrayList<Node>();
    String keyword = form == Form.AND ? "and" : "or";
    for (Node next = first;
        next != null;
        next = tokens.accept(keyword) ? tighterThan(level) : null) {
      operands.addAll(next.form() == form ? next.operands() : List.of(next));
    }
    return node(form, "", operands, "(" + Node.join(operands, " " + form + " ") + ")");
  }

  private Node binary(Node left, String operator, String spelling, Level level) {
    if (tokens.at("any") || tokens.at("some") || tokens.at("all")) {
      Form form = tokens.take().is("all") ? Form.ALL : Form.ANY;
      tokens.expect("(");
      Node array = expression();
      tokens.expect(")");
      return node(
          form,
          operator,
          List.of(left, array),
          "(" + left.sql() + " " + spelling + " " + form + " (" + array.sql() + "))");
    }
    return infix(Form.CALL, operator, left, spelling, rightOperand(level));
  }

  private Node rightOperand(Level level) {
    Node right = tighterThan(level);
    if (level.compareTo(Level.MEMBERSHIP) <= 0 && level() == level) {
      throw tokens.fault("Comparisons cannot be chained. Join them with AND, or add parentheses.");
    }
    return right;
  }

  private Node test(Node subject) {
    Token first = tokens.take();
    boolean negated = first.is("is") ? tokens.accept("not") : first.is("notnull");
    if (first.is("is") && tokens.accept("distinct")) {
      tokens.expect("from");
      String spelling = negated ? "IS NOT DISTINCT FROM" : "IS DISTINCT FROM";
      return negatedIf(
          !negated, infix(Form.NOT_DISTINCT, "", subject, spelling, rightOperand(Level.IS)));
    }
    if (first.is("is") && Stream.of("null", "true", "false", "unknown").noneMatch(tokens::at)) {
      throw tokens.expected("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
    }
    String what = first.is("is") ? tokens.take().value() : "null";
    String sql = "(" + subject.sql() + (negated ? " IS NOT " : " IS ") + upper(what) + ")";
    return negatedIf(negated, node(Form.IS, what, List.of(subject), sql));
  }

  private Node membership(Node subject) {
    boolean negated = tokens.accept("not");
    String keyword = tokens.take().value();
    String spelling = (negated ? "NOT " : "") + upper(keyword);
    String start = "(" + subject.sql() + " " + spelling;
    if (keyword.equals("in")) {
      tokens.expect("(");
      List<Node> items = list(this::expression, ")");
      var operands = new ArrayList<>(items);
      operands.addFirst(subject);
      return negatedIf(
          negated, node(Form.IN, "", operands, start + " (" + Node.join(items, ", ") + "))"));
    }
    if (keyword.equals("between")) {
      boolean symmetric = !tokens.accept("asymmetric") && tokens.accept("symmetric");
      Node low = tighterThan(Level.MEMBERSHIP);
      tokens.expect("and");
      Node high = rightOperand(Level.MEMBERSHIP);
      String sql =
          start + (symmetric ? " SYMMETRIC " : " ") + low.sql() + " AND " + high.sql() + ")";
      return negatedIf(
          negated,
          node(
              symmetric ? Form.BETWEEN_SYMMETRIC : Form.BETWEEN,
              "",
              List.of(subject, low, high),
              sql));
    }
    String operator = (negated ? "!" : "") + (keyword.equals("like") ? "~~" : "~~*");
    return binary(subject, operator, spelling, Level.MEMBERSHIP);
  }

  private Node prefixed() {
    if (tokens.accept("not")) {
      Node operand = tighterThan(Level.NOT);
      return node(Form.NOT, "", List.of(operand), "(NOT " + operand.sql() + ")");
    }
    boolean sign = tokens.at("-") || tokens.at("+");
    if (!sign && !(tokens.peek().isOperator() && level() == Level.OTHER)) {
      return primary();
    }
    String operator = tokens.take().value();
    Node operand = tighterThan(sign ? Level.SIGN : Level.OTHER);
    if (operator.equals("-") && operand.form() == Form.NUMBER) {
      // The sign is part of the number, which makes -2147483648 an int4.
      return number(
          operand.name().startsWith("-") ? operand.name().substring(1) : "-" + operand.name());
    }
    return node(Form.CALL, operator, List.of(operand), "(" + operator + " " + operand.sql() + ")");
  }

  private Node primary() {
    Token token = tokens.peek();
    if (tokens.accept("(")) {
      List<Node> items = list(this::expression, ")");
      return items.size() == 1
          ? subscripted(items.getFirst())
          : node(Form.ROW, "", items, "(" + Node.join(items, ", ") + ")");
    }
    return switch (token.kind()) {
      case NUMBER -> number(tokens.take().value().replace('E', 'e'));
      case STRING -> string(tokens.take().value());
      case PARAMETER -> parameter();
      case WORD -> word(token);
      case QUOTED_NAME, SYMBOL, END -> column();
    };
  }

  private Node word(Token word) {
    Token next = tokens.peekSecond();
    return switch (word.value()) {
      case "true", "false", "null" ->
          node(
              word.is("null") ? Form.NULL : Form.BOOLEAN,
              word.value(),
              List.of(),
              upper(tokens.take().value()));
      case "select", "with", "table" -> throw subquery();
      case "case" -> throw unsupported(word);
      case "current_date", "current_time", "current_timestamp", "localtime", "localtimestamp" ->
          throw tokens.fault(Analyzer.NO_CLOCK);
      case "array" -> {
        tokens.take();
        if (tokens.at("(")) {
          throw subquery();
        }
        yield array();
      }
      case "cast" -> {
        List.of("cast", "(").forEach(tokens::expect);
        Node operand = expression();
        tokens.expect("as");
        Node cast = cast(operand, typeName());
        tokens.expect(")");
        yield cast;
      }
      default -> {
        if (next.is("(") && tokens.atName()) {
          yield function();
        }
        boolean typedLiteral =
            next.kind() == Kind.STRING
                || Stream.of("with", "without", "precision", "varying").anyMatch(next::is);
        yield typedLiteral ? typedLiteral() : column();
      }
    };
  }

  private Node column() {
    String name = tokens.name("a value").name();
    if (tokens.at(".")) {
      throw tokens.fault("Name a column by itself, without its table or schema.");
    }
    return subscripted(node(Form.COLUMN, name, List.of(), Identifiers.quote(name)));
  }

  private Node function() {
    if (tokens.at("values")) {
      throw subquery();
    }
    if (tokens.at("extract")) {
      throw unsupported(tokens.peek());
    }
    String name = tokens.take().value();
    tokens.take();
    List<Node> arguments = tokens.accept(")") ? List.of() : list(this::expression, ")");
    return node(Form.CALL, name, arguments, name + "(" + Node.join(arguments, ", ") + ")");
  }

  private Node array() {
    tokens.expect("[");
    Supplier<Node> item = tokens.at("[") ? () -> tokens.nested(this::array) : this::expression;
    List<Node> items = tokens.accept("]") ? List.of() : list(item, "]");
    return node(Form.ARRAY, "", items, "ARRAY[" + Node.join(items, ", ") + "]");
  }

  private Node subscripted(Node array) {
    if (!tokens.at("[")) {
      return array;
    }
    var sql = new StringBuilder(array.form() == Form.COLUMN ? array.sql() : array.parenthesised());
    var indexes = new ArrayList<>(List.of(array));
    var bounds = new ArrayList<>(List.of(array));
    boolean slice = false;
    while (tokens.accept("[")) {
      Node first = tokens.at(":") ? null : expression();
      boolean range = tokens.accept(":");
      Node second = range && !tokens.at("]") ? expression() : null;
      tokens.expect("]");
      slice |= range;
      sql.append('[').append(first == null ? "" : first.sql()).append(range ? ":" : "");
      sql.append(second == null ? "" : second.sql()).append(']');
      // Beside a slice, a lone index is an upper bound.
      bounds.add(range ? orElse(first, Integer.MIN_VALUE) : number("1"));
      bounds.add(orElse(range ? second : first, Integer.MAX_VALUE));
      indexes.add(bounds.getLast());
    }
    return node(slice ? Form.SLICE : Form.SUBSCRIPT, "", slice ? bounds : indexes, sql.toString());
  }

  private Node orElse(@Nullable Node bound, int otherwise) {
    return bound == null ? number(Integer.toString(otherwise)) : bound;
  }

  private Node typedLiteral() {
    Type type = typeName().type();
    if (tokens.peek().kind() != Kind.STRING) {
      throw tokens.expected("a quoted value");
    }
    return cast(string(tokens.take().value()), new TypeName(type, List.of(), false));
  }

  private record TypeName(Type type, List<Node> modifiers, boolean isArray) {}

  private TypeName typeName() {
    Token token = tokens.peek();
    String name = tokens.name("a type").name();
    boolean fixedLength = token.is("char") || token.is("character");
    if (token.is("double")) {
      tokens.expect("precision");
      name = "float8";
    } else if (fixedLength && tokens.accept("varying")) {
      name = "varchar";
      fixedLength = false;
    } else if ((token.is("time") || token.is("timestamp"))
        && (tokens.at("with") || tokens.at("without"))) {
      name += tokens.take().is("with") ? "tz" : "";
      List.of("time", "zone").forEach(tokens::expect);
    }
    Type type =
        Type.named(token.kind() == Kind.WORD ? TYPE_ALIASES.getOrDefault(name, name) : name);
    if (type == Type.OTHER) {
      throw new SqlException(
          tokens.spanFrom(token), "Casts to " + name + " are not supported in a shape.");
    }
    List<Node> modifiers =
        tokens.accept("(")
            ? list(this::modifier, ")")
            : fixedLength ? List.of(number("1")) : List.of();
    boolean isArray = false;
    while (tokens.accept("[")) {
      tokens.expect("]");
      isArray = true;
    }
    return new TypeName(type, modifiers, isArray);
  }

  private Node modifier() {
    if (tokens.peek().kind() != Kind.NUMBER || !tokens.peek().value().matches("\\d{1,7}")) {
      throw tokens.expected("a length or precision");
    }
    return number(tokens.take().value());
  }

  private Node cast(Node operand, TypeName target) {
    var operands = new ArrayList<>(target.modifiers());
    String modifiers = operands.isEmpty() ? "" : "(" + Node.join(operands, ", ") + ")";
    operands.addFirst(operand);
    String sql =
        "(" + operand.sql() + "::" + target.type() + modifiers + (target.isArray() ? "[])" : ")");
    return node(
        target.isArray() ? Form.ARRAY_CAST : Form.CAST, target.type().toString(), operands, sql);
  }

  private Node parameter() {
    String digits = tokens.peek().value();
    String value = digits.length() > 9 ? null : params.get(Integer.valueOf(digits));
    if (value == null) {
      throw tokens.fault("The parameter $" + digits + " has no value.");
    }
    paramLength += value.length();
    WhereClause.checkLength(paramLength);
    tokens.take();
    return string(value);
  }

  private Node string(String value) {
    if (value.codePoints().anyMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE)) {
      throw tokens.fault("Text cannot hold the character U+0000, or half of a surrogate pair.");
    }
    // The E form means the same whatever standard_conforming_strings is.
    String quoted = "'" + value.replace("'", "''") + "'";
    return node(
        Form.STRING,
        value,
        List.of(),
        value.contains("\\") ? "E" + quoted.replace("\\", "\\\\") : quoted);
  }

  private Node number(String digits) {
    return node(
        Form.NUMBER, digits, List.of(), digits.startsWith("-") ? "(" + digits + ")" : digits);
  }

  private List<Node> list(Supplier<Node> item, String closer) {
    List<Node> items = tokens.commaSeparated(item);
    if (items.size() > WhereClause.MAX_ITEMS) {
      throw tokens.fault(
          "A list holds more than the limit of " + WhereClause.MAX_ITEMS + " items.");
    }
    tokens.expect(closer);
    return items;
  }

  private Node infix(Form form, String name, Node left, String spelling, Node right) {
    return node(
        form,
        name,
        List.of(left, right),
        "(" + left.sql() + " " + spelling + " " + right.sql() + ")");
  }

  /** The node's SQL already holds the NOT. */
  private Node negatedIf(boolean negated, Node node) {
    return negated ? node(Form.NOT, "", List.of(node), node.sql()) : node;
  }

  private Node node(Form form, String name, List<Node> operands, String sql) {
    Span last = tokens.lastSpan();
    return Node.of(
        form,
        name,
        operands,
        sql,
        operands.isEmpty() ? last : operands.getFirst().span().through(last));
  }

  private SqlException subquery() {
    return tokens.fault(
        "Subqueries are not supported in a shape's where clause. Pass the values as a list or a parameter.");
  }

  private SqlException unsupported(Token keyword) {
    return tokens.fault(upper(keyword.value()) + " is not supported in a shape's where clause.");
  }

  private static String upper(String keyword) {
    return keyword.toUpperCase(Locale.ROOT);
  }
}

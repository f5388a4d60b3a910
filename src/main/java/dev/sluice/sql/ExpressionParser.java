package dev.sluice.sql;

import dev.sluice.sql.Syntax.Constant;
import dev.sluice.sql.Syntax.Identifier;
import dev.sluice.sql.Token.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A Pratt parser for expressions. {@code first} is always the token that began the operand. */
final class ExpressionParser {
  private final Tokens tokens;
  private final Supplier<Select> select;

  ExpressionParser(Tokens tokens, Supplier<Select> select) {
    this.tokens = tokens;
    this.select = select;
  }

  Syntax expression() {
    return above(Precedence.NONE);
  }

  /** The rest of an expression whose first name and dot are already taken. */
  Syntax expressionAfter(Identifier qualifier, Token first) {
    return operators(reference(qualifier, first), first, Precedence.NONE);
  }

  List<Syntax> listUntil(String closer) {
    List<Syntax> items = tokens.at(closer) ? List.of() : tokens.commaSeparated(this::expression);
    tokens.expect(closer);
    return items;
  }

  private Syntax above(Precedence floor) {
    Token first = tokens.peek();
    return tokens.nested(() -> operators(operand(first), first, floor));
  }

  private Syntax operators(Syntax operand, Token first, Precedence floor) {
    Syntax left = operand;
    while (true) {
      boolean negated =
          tokens.at("not") && (tokens.peekSecond().is("in") || tokens.peekSecond().is("between"));
      Precedence level = Precedence.of(negated ? tokens.peekSecond() : tokens.peek());
      if (level.compareTo(floor) <= 0) {
        return left;
      }
      if (negated) {
        tokens.take();
      }
      left = notIf(negated, infix(left, tokens.take().value(), level, first), first);
    }
  }

  private Syntax infix(Syntax left, String symbol, Precedence level, Token first) {
    return switch (symbol) {
      case "or" -> junction(Operator.OR, left, level, first);
      case "and" -> junction(Operator.AND, left, level, first);
      case "is" -> is(left, first);
      case "isnull", "notnull" ->
          notIf(symbol.equals("notnull"), operation(Operator.IS_NULL, first, left), first);
      case "between" -> {
        Syntax low = above(level);
        tokens.expect("and");
        yield operation(Operator.BETWEEN, first, left, low, above(level));
      }
      case "in" -> in(left, first);
      case "::" -> operation(castType(), first, left);
      case "->" -> operation(Operator.JSON_TEXT, first, left, jsonKey());
      case "->>" -> operation(Operator.JSON_VALUE, first, left, jsonKey());
      case ">" -> operation(Operator.LESS, first, above(level), left);
      case ">=" -> operation(Operator.LESS_OR_EQUAL, first, above(level), left);
      case "==" -> operation(Operator.EQUAL, first, left, above(level));
      case "<>" -> operation(Operator.NOT_EQUAL, first, left, above(level));
      default ->
          operation(Objects.requireNonNull(Operator.withId(symbol)), first, left, above(level));
    };
  }

  /** A long chain stays flat, so that it does not count as nesting. */
  private Syntax junction(Operator junction, Syntax left, Precedence level, Token first) {
    var operands = new ArrayList<>(List.of(left));
    do {
      operands.add(above(level));
    } while (tokens.accept(junction.id()));
    return new Syntax.Operation(junction, operands, tokens.spanFrom(first));
  }

  private Syntax is(Syntax left, Token first) {
    boolean negated = tokens.accept("not");
    Syntax test;
    if (tokens.accept("null")) {
      test = operation(Operator.IS_NULL, first, left);
    } else if (tokens.at("true") || tokens.at("false")) {
      test =
          operation(tokens.take().is("true") ? Operator.IS_TRUE : Operator.IS_FALSE, first, left);
    } else {
      if (tokens.accept("distinct")) {
        tokens.expect("from");
        negated = !negated;
      }
      test = operation(Operator.IS, first, left, above(Precedence.IS));
    }
    return notIf(negated, test, first);
  }

  private Syntax in(Syntax subject, Token first) {
    Token opener = tokens.peek();
    boolean array = opener.is("array");
    if (array || (opener.is("row") && tokens.peekSecond().is("("))) {
      tokens.take();
      tokens.expect(array ? "[" : "(");
      return inList(subject, listUntil(array ? "]" : ")"), first);
    }
    Syntax collection;
    if (!tokens.peekSecond().is("select") && tokens.accept("(")) {
      List<Syntax> items = tokens.commaSeparated(this::expression);
      tokens.expect(")");
      // One item that could be JSON text is an array in parentheses, not a list.
      if (items.size() > 1
          || (items.getFirst() instanceof Syntax.Operation cast
              && cast.operator() == Operator.TO_NUMERIC)
          || (items.getFirst() instanceof Constant only && !(only.value() instanceof Value.Text))) {
        return inList(subject, items, first);
      }
      collection = operators(items.getFirst(), opener, Precedence.IN);
    } else {
      collection = above(Precedence.IN);
    }
    return new Syntax.In(subject, collection, false, tokens.spanFrom(first));
  }

  private Syntax inList(Syntax subject, List<Syntax> items, Token first) {
    var operands = new ArrayList<>(List.of(subject));
    operands.addAll(items);
    return new Syntax.Operation(Operator.IN_LIST, operands, tokens.spanFrom(first));
  }

  private Syntax jsonKey() {
    if (tokens.peek().kind() != Kind.STRING && !atNumber()) {
      throw tokens.fault(
          "The key must be a string or an integer. For a computed path, use json_extract().");
    }
    return operand(tokens.peek());
  }

  private Operator castType() {
    Operator cast = tokens.atName() ? Operator.withId("to_" + tokens.peek().value()) : null;
    if (cast == null) {
      throw tokens.expected("one of the types text, integer, real, numeric and blob");
    }
    tokens.take();
    return cast;
  }

  private boolean atNumber() {
    Token second = tokens.peekSecond();
    return tokens.peek().kind() == Kind.NUMBER
        || (tokens.at("-")
            && second.kind() == Kind.NUMBER
            && second.start() == tokens.peek().end());
  }

  private Syntax operand(Token first) {
    if (atNumber()) {
      return number(first);
    }
    if (first.kind() == Kind.STRING) {
      return constant(Value.Text.of(tokens.take().value()), first);
    }
    if (tokens.accept("null")) {
      return constant(Value.NULL, first);
    }
    if (tokens.at("true") || tokens.at("false")) {
      return constant(Casts.of(tokens.take().is("true")), first);
    }
    if (tokens.accept("not")) {
      return notIf(true, above(Precedence.NOT), first);
    }
    if (tokens.accept("-")) {
      Syntax zero = constant(new Value.Int(0), first);
      return operation(Operator.SUBTRACT, first, zero, above(Precedence.SIGN));
    }
    if (tokens.accept("+")) {
      // The value is untouched, but it is no longer a plain column.
      return operation(Operator.COALESCE, first, above(Precedence.SIGN));
    }
    if (tokens.accept("(")) {
      Syntax inner =
          tokens.at("select")
              ? new Syntax.Subquery(select.get(), tokens.spanFrom(first))
              : expression();
      tokens.expect(")");
      return inner;
    }
    if (tokens.accept("case")) {
      return caseExpression(first);
    }
    return tokens.accept("cast") ? cast(first) : reference(null, first);
  }

  private Syntax number(Token first) {
    String sign = tokens.accept("-") ? "-" : "";
    Token digits = tokens.take();
    if (tokens.peek().kind() == Kind.WORD
        && tokens.peek().start() == digits.end()
        && tokens.atName()) {
      throw tokens.fault("A number runs into a name. Write numbers in decimal digits.");
    }
    boolean whole = digits.value().chars().allMatch(Character::isDigit);
    Value value = Casts.parseNumber(sign + digits.value(), whole);
    BigDecimal written = Decimals.parse(sign + digits.value());
    // The cast gives the same real, and keeps the digits for a comparison with a numeric column.
    return written == null || Decimals.compare(value, new Value.Decimal(written)) == 0
        ? constant(value, first)
        : operation(
            Operator.TO_NUMERIC, first, constant(Value.Text.of(sign + digits.value()), first));
  }

  private Syntax cast(Token first) {
    tokens.expect("(");
    Syntax value = expression();
    tokens.expect("as");
    Operator cast = castType();
    tokens.expect(")");
    return operation(cast, first, value);
  }

  private Syntax caseExpression(Token first) {
    var operands = new ArrayList<Syntax>();
    boolean hasSubject = !tokens.at("when");
    if (hasSubject) {
      operands.add(expression());
    }
    do {
      tokens.expect("when");
      operands.add(expression());
      tokens.expect("then");
      operands.add(expression());
    } while (tokens.at("when"));
    operands.add(tokens.accept("else") ? expression() : constant(Value.NULL, first));
    tokens.expect("end");
    return new Syntax.Operation(
        hasSubject ? Operator.CASE_OF : Operator.CASE, operands, tokens.spanFrom(first));
  }

  private Syntax reference(@Nullable Identifier qualifier, Token first) {
    if (tokens.at("exists") && tokens.peekSecond().is("(")) {
      throw tokens.fault("`EXISTS` is not supported. Use IN (SELECT ...) or a join.");
    }
    Identifier name = qualifier == null ? tokens.name("a value") : tokens.anyName("a name");
    if (qualifier == null && tokens.accept(".")) {
      return reference(name, first);
    }
    if (!tokens.accept("(")) {
      return new Syntax.Name(qualifier, name, tokens.spanFrom(first));
    }
    if (tokens.at("*")) {
      throw tokens.fault("Aggregates are not supported: each row is synced by itself.");
    }
    return new Syntax.FunctionCall(qualifier, name, listUntil(")"), tokens.spanFrom(first));
  }

  private Syntax notIf(boolean negated, Syntax operand, Token first) {
    if (!negated) {
      return operand;
    }
    return operand instanceof Syntax.In in
        ? new Syntax.In(in.subject(), in.collection(), !in.negated(), tokens.spanFrom(first))
        : operation(Operator.NOT, first, operand);
  }

  private Syntax operation(Operator operator, Token first, Syntax... operands) {
    return new Syntax.Operation(operator, List.of(operands), tokens.spanFrom(first));
  }

  private Syntax constant(Value value, Token first) {
    return new Constant(value, tokens.spanFrom(first));
  }
}

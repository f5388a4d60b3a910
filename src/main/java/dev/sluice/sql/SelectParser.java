package dev.sluice.sql;

import dev.sluice.sql.Syntax.Identifier;
import java.util.ArrayList;
import java.util.List;

/** Parses the clauses of a SELECT. It takes every dialect's syntax and judges none of it. */
final class SelectParser {
  private static final int MAX_COLUMNS = 2000;

  private final Tokens tokens;
  private final ExpressionParser expressions;

  SelectParser(Tokens tokens) {
    this.tokens = tokens;
    this.expressions = new ExpressionParser(tokens, this::select);
  }

  Select statement() {
    Select select = select();
    boolean ended = tokens.accept(";");
    if (tokens.peek().kind() != Token.Kind.END) {
      throw ended
          ? tokens.fault("A query holds one statement. Make this one a query of its own.")
          : tokens.expected("the end of the query");
    }
    return select;
  }

  private Select select() {
    Token first = tokens.peek();
    tokens.expect("select");
    boolean distinct = !tokens.accept("all") && tokens.accept("distinct");
    boolean noItems =
        tokens.at("from")
            || tokens.at("where")
            || tokens.at(";")
            || tokens.peek().kind() == Token.Kind.END;
    List<Select.Item> items = noItems ? List.of() : tokens.commaSeparated(this::item);
    if (items.size() > MAX_COLUMNS) {
      throw new SqlException(
          items.get(MAX_COLUMNS).span(),
          "This selects more than the limit of " + MAX_COLUMNS + " columns.");
    }
    var from = new ArrayList<Select.From>();
    var conditions = new ArrayList<Syntax>();
    if (tokens.accept("from")) {
      do {
        from.add(source());
        joins(from, conditions);
      } while (tokens.accept(","));
    }
    if (tokens.accept("where")) {
      conditions.add(expressions.expression());
    }
    return new Select(distinct, items, from, conditions, tokens.spanFrom(first));
  }

  private Select.Item item() {
    Token first = tokens.peek();
    if (tokens.accept("*")) {
      return new Select.Star(null, tokens.spanFrom(first));
    }
    Syntax value;
    if (tokens.atName() && tokens.peekSecond().is(".")) {
      Identifier qualifier = tokens.name("a table");
      tokens.take();
      if (tokens.accept("*")) {
        return new Select.Star(qualifier, tokens.spanFrom(first));
      }
      value = expressions.expressionAfter(qualifier, first);
    } else {
      value = expressions.expression();
    }
    String text = tokens.textFrom(first);
    return new Select.Selected(value, tokens.alias(), text, tokens.spanFrom(first));
  }

  private void joins(List<Select.From> from, List<Syntax> conditions) {
    while (tokens.accept("inner") || tokens.accept("cross") || tokens.at("join")) {
      tokens.expect("join");
      from.add(source());
      if (tokens.accept("on")) {
        conditions.add(expressions.expression());
      }
    }
  }

  private Select.From source() {
    Token first = tokens.peek();
    if (tokens.accept("(")) {
      return subquery(first);
    }
    Identifier name = tokens.name("a table");
    if (tokens.accept("(")) {
      List<Syntax> arguments = expressions.listUntil(")");
      Span span = tokens.spanFrom(first);
      return new Select.FromFunction(name, arguments, tokens.alias(), span);
    }
    Identifier schema = null;
    if (tokens.accept(".")) {
      schema = name;
      name = tokens.anyName("a table");
    }
    Span span = tokens.spanFrom(first);
    if (tokens.at("%")) {
      throw tokens.fault("A name with a wildcard needs double quotes: \"" + name.name() + "%\".");
    }
    return new Select.FromTable(schema, name, tokens.alias(), span);
  }

  private Select.From subquery(Token first) {
    Select select = tokens.nested(this::select);
    tokens.expect(")");
    Identifier alias = tokens.alias();
    if (alias == null) {
      throw tokens.expected("a name for the subquery");
    }
    List<Identifier> columns = List.of();
    if (tokens.accept("(")) {
      columns = tokens.commaSeparated(() -> tokens.name("a column name"));
      tokens.expect(")");
    }
    return new Select.FromSubquery(select, alias, columns, tokens.spanFrom(first));
  }
}

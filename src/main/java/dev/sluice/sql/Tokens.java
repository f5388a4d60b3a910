package dev.sluice.sql;

import dev.sluice.sql.Syntax.Identifier;
import dev.sluice.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A parser's place in the SQL, and its ways to complain about what comes next. */
public final class Tokens {
  private static final Set<String> RESERVED =
      words(
          """
          all analyse analyze and any array as asc asymmetric both case cast check collate column
          constraint create current_catalog current_date current_role current_schema current_time
          current_timestamp current_user default deferrable desc distinct do else end except false
          fetch for foreign from grant group having in initially intersect into lateral leading
          limit localtime localtimestamp not null offset on only or order placing primary
          references returning select session_user some symmetric table then to trailing true union
          unique user using variadic when where window with\
          """);

  /** These can name a column, but are never taken for an alias that lacks its AS. */
  private static final Set<String> CONNECTIVES =
      words("cross full glob ilike inner join left like natural outer over regexp right similar");

  private final SqlText text;
  private final boolean postgres;
  private final Lexer lexer;
  private Token current;
  private Token following;
  private int previousStart;
  private int previousEnd;
  private int depth;

  Tokens(SqlText text) {
    this(text, false);
  }

  /** Reads operators, parameters and escapes as Postgres does, and not as a sync config does. */
  public static Tokens ofPostgres(String sql) {
    return new Tokens(SqlText.of(sql), true);
  }

  private Tokens(SqlText text, boolean postgres) {
    this.text = text;
    this.postgres = postgres;
    lexer = new Lexer(text, postgres);
    current = read();
    following = read();
  }

  private static Set<String> words(String words) {
    return Set.of(words.split("\\s+"));
  }

  /** To Postgres a curly quote or a no-break space is part of a name, which here would be NULL. */
  private Token read() {
    Token token = lexer.next();
    for (int at = token.start(); token.kind() == Kind.WORD && at < token.end(); ) {
      int character = text.sql().codePointAt(at);
      int end = at + Character.charCount(character);
      if (!Character.isJavaIdentifierPart(character)
          || Character.isIdentifierIgnorable(character)) {
        throw new SqlException(
            text.span(at, end),
            "The character U+%04X is not SQL. Use plain spaces and straight quotes, and put an unusual name in double quotes."
                .formatted(character));
      }
      at = end;
    }
    return token;
  }

  public Token peek() {
    return current;
  }

  public Token peekSecond() {
    return following;
  }

  public Token take() {
    Token taken = current;
    previousStart = taken.start();
    previousEnd = taken.end();
    current = following;
    following = current.kind() == Kind.END ? current : read();
    return taken;
  }

  public boolean at(String keywordOrSymbol) {
    return current.is(keywordOrSymbol);
  }

  public boolean accept(String keywordOrSymbol) {
    boolean found = at(keywordOrSymbol);
    if (found) {
      take();
    }
    return found;
  }

  public void expect(String keywordOrSymbol) {
    if (!accept(keywordOrSymbol)) {
      throw expected("`" + keywordOrSymbol.toUpperCase(Locale.ROOT) + "`");
    }
  }

  public void expectEnd() {
    if (current.kind() != Kind.END) {
      throw expected("nothing more");
    }
  }

  public boolean atName() {
    return current.kind() == Kind.QUOTED_NAME
        || (current.kind() == Kind.WORD && !RESERVED.contains(current.value()));
  }

  public Identifier name(String what) {
    if (!atName()) {
      throw expected(what);
    }
    return anyName(what);
  }

  /** After a dot or AS, even a reserved word is a name. */
  public Identifier anyName(String what) {
    boolean quoted = current.kind() == Kind.QUOTED_NAME;
    if (!quoted && current.kind() != Kind.WORD) {
      throw expected(what);
    }
    if (current.value().isEmpty()) {
      throw fault("A name cannot be empty. Text goes in single quotes.");
    }
    Token token = take();
    return new Identifier(token.value(), quoted ? null : textFrom(token), spanFrom(token));
  }

  @Nullable Identifier alias() {
    if (accept("as")) {
      return anyName("a name after AS");
    }
    boolean connects = current.kind() == Kind.WORD && CONNECTIVES.contains(current.value());
    return atName() && !connects ? anyName("a name") : null;
  }

  public <T> List<T> commaSeparated(Supplier<T> item) {
    var items = new ArrayList<T>();
    do {
      items.add(item.get());
    } while (accept(","));
    return items;
  }

  /** Runs a rule that may call itself, within a depth that any thread's stack can hold. */
  public <T> T nested(Supplier<T> rule) {
    if (++depth > Syntax.MAX_DEPTH) {
      throw Syntax.tooDeep(text.span(current.start(), current.end()));
    }
    T result = rule.get();
    depth--;
    return result;
  }

  /** That of the last token taken. */
  public Span lastSpan() {
    return text.span(previousStart, previousEnd);
  }

  /** From that token through the last one taken. */
  public Span spanFrom(Token first) {
    return text.span(first.start(), previousEnd);
  }

  String textFrom(Token first) {
    return text.sql().substring(first.start(), previousEnd);
  }

  public SqlException fault(String message) {
    return new SqlException(text.span(current.start(), current.end()), message);
  }

  public SqlException expected(String what) {
    if (current.kind() == Kind.END) {
      return fault(
          "Expected " + what + ", but the " + (postgres ? "text" : "query") + " ends here.");
    }
    String unsupported = UnsupportedSql.explain(current.is("not") ? following : current);
    if (unsupported != null && !postgres) {
      return fault(unsupported);
    }
    String found =
        text.sql().substring(current.start(), Math.min(current.end(), current.start() + 40));
    String remedy =
        current.kind() == Kind.WORD && !atName()
            ? " To use this reserved word as a name, write \"" + current.value() + "\"."
            : "";
    return fault("Expected %s, but found `%s`.%s".formatted(what, found, remedy));
  }
}

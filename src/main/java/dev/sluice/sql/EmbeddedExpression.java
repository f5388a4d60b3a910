package dev.sluice.sql;

import java.util.ArrayDeque;

/** Checks SQL that is written for Postgres and will be put inside one of Sluice's statements. */
public final class EmbeddedExpression {
  private EmbeddedExpression() {}

  /**
   * Makes sure that the text stays within parentheses put around it, given that the closing one
   * starts a new line. Whether it means anything is for the database to say.
   *
   * @throws SqlException if it is not exactly one expression
   */
  public static void check(SqlText text) {
    var lexer = new Lexer(text);
    var open = new ArrayDeque<Token>();
    Token token = lexer.next();
    if (token.kind() == Token.Kind.END) {
      throw new SqlException(text.span(), "The filter is empty. Write a condition, or remove it.");
    }
    if (token.is("where") || token.is("select")) {
      throw fault(text, token, "Write only the condition, without SELECT or WHERE.");
    }
    for (; token.kind() != Token.Kind.END; token = lexer.next()) {
      if (token.is("(") || token.is("[")) {
        open.push(token);
      } else if (token.is(")") || token.is("]")) {
        if (open.isEmpty() || open.pop().is("(") != token.is(")")) {
          throw fault(text, token, "This `" + token.value() + "` closes nothing that is open.");
        }
      } else if (token.is(";") || (token.is(",") && open.isEmpty())) {
        throw fault(text, token, "Remove the `" + token.value() + "`, or join with AND or OR.");
      }
    }
    if (!open.isEmpty()) {
      throw fault(text, open.getFirst(), "This `" + open.getFirst().value() + "` is never closed.");
    }
  }

  private static SqlException fault(SqlText text, Token token, String detail) {
    return new SqlException(
        text.span(token.start(), token.end()), "A filter is exactly one expression. " + detail);
  }
}

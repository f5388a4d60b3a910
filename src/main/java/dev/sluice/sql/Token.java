package dev.sluice.sql;

/**
 * A word, value or sign of SQL.
 *
 * @param value with quotes and escapes resolved, and folded to lower case if it is a word
 * @param start an offset in the SQL, as is {@code end}
 */
public record Token(Kind kind, String value, int start, int end) {
  public enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    /** The digits of {@code $1}. */
    PARAMETER,
    SYMBOL,
    END
  }

  /** Whether this is that keyword or symbol. */
  public boolean is(String text) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && value.equals(text);
  }

  public boolean isOperator() {
    return kind == Kind.SYMBOL && Lexer.isOperator(value.charAt(0));
  }
}

package dev.sluice.sql;

import dev.sluice.sql.Token.Kind;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Splits SQL into tokens. Quotes and comments end exactly where Postgres ends them, because text
 * that passes here may be sent to it.
 */
final class Lexer {
  private static final int MAX_OPERATOR_LENGTH = 63;
  private static final List<String> LONG_SYMBOLS =
      List.of("->>", "->", "::", "||", "&&", "<=", ">=", "<>", "!=", "==", "<<", ">>");
  private static final Pattern NUMBER =
      Pattern.compile("(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?\\d++)?");
  private static final Pattern PARAMETER = Pattern.compile("\\$(\\d++)");
  private static final Pattern DOLLAR_TAG =
      Pattern.compile("\\$([A-Za-z_\\P{ASCII}][\\w\\P{ASCII}]*+)?\\$");
  private static final Pattern NUMERIC_ESCAPE =
      Pattern.compile(
          "([0-7]{1,3})|x\\p{XDigit}{1,2}|u\\p{XDigit}{4}|U00(?:0\\p{XDigit}|10)\\p{XDigit}{4}");

  private final SqlText text;
  private final String sql;
  private final boolean postgres;
  private int at;

  Lexer(SqlText text) {
    this(text, false);
  }

  Lexer(SqlText text, boolean postgres) {
    this.text = text;
    this.postgres = postgres;
    this.sql = text.sql();
    int nul = sql.indexOf('\0');
    if (nul >= 0) {
      throw new SqlException(text.span(nul, nul + 1), "SQL cannot hold the character U+0000.");
    }
  }

  Token next() {
    int previousEnd = at;
    skipBlanks(true);
    int start = at;
    if (at == sql.length()) {
      return new Token(Kind.END, "", previousEnd, previousEnd);
    }
    char first = sql.charAt(at);
    boolean escapes = (first == 'e' || first == 'E') && sql.startsWith("'", at + 1);
    if (first == '\'' || escapes) {
      at += escapes ? 1 : 0;
      return token(Kind.STRING, string(escapes), start);
    }
    if (first == '"') {
      return token(Kind.QUOTED_NAME, quoted('"', false), start);
    }
    if (startsWord(first)) {
      return token(Kind.WORD, word(), start);
    }
    Matcher number = first == '.' || isDigit(first) ? match(NUMBER) : null;
    if (number != null) {
      return token(Kind.NUMBER, number.group(), start);
    }
    Matcher parameter = postgres && first == '$' ? match(PARAMETER) : null;
    if (parameter != null) {
      return token(Kind.PARAMETER, parameter.group(1), start);
    }
    if (postgres && isOperator(first)) {
      return token(Kind.SYMBOL, operator(), start);
    }
    Matcher tag = first == '$' ? match(DOLLAR_TAG) : null;
    return tag == null
        ? token(Kind.SYMBOL, symbol(), start)
        : token(Kind.STRING, dollarQuoted(tag.group()), start);
  }

  private Token token(Kind kind, String value, int start) {
    return new Token(kind, value, start, at);
  }

  private @Nullable Matcher match(Pattern pattern) {
    Matcher matcher = pattern.matcher(sql).region(at, sql.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    at = matcher.end();
    return matcher;
  }

  /** Returns whether a line ended among the blanks. */
  private boolean skipBlanks(boolean blockComments) {
    boolean lineEnded = false;
    while (at < sql.length()) {
      if (" \t\n\r\f\u000b".indexOf(sql.charAt(at)) >= 0) {
        lineEnded |= atLineEnd();
        at++;
      } else if (sql.startsWith("--", at)) {
        while (at < sql.length() && !atLineEnd()) {
          at++;
        }
      } else if (blockComments && sql.startsWith("/*", at)) {
        skipBlockComment();
      } else {
        break;
      }
    }
    return lineEnded;
  }

  private boolean atLineEnd() {
    return sql.charAt(at) == '\n' || sql.charAt(at) == '\r';
  }

  private void skipBlockComment() {
    int start = at;
    int open = 0;
    do {
      if (at == sql.length()) {
        throw unclosed(start, "comment", "*/");
      }
      int change = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
      open += change;
      at += change == 0 ? 1 : 2;
    } while (open > 0);
  }

  private String word() {
    var folded = new StringBuilder();
    for (; at < sql.length(); at++) {
      char c = sql.charAt(at);
      if (!startsWord(c) && !isDigit(c) && c != '$') {
        break;
      }
      folded.append(c < 0x80 ? Character.toLowerCase(c) : c);
    }
    return folded.toString();
  }

  private static boolean startsWord(char c) {
    return c == '_' || c >= 0x80 || Character.isLetter(c);
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  static boolean isOperator(char c) {
    return "+-*/<>=~!@#%^&|`?".indexOf(c) >= 0;
  }

  /** The longest run of signs, less a final + or - that can only be the next operand's sign. */
  private String operator() {
    int start = at;
    boolean standard = true;
    int lastNonSign = start;
    while (at < sql.length()
        && isOperator(sql.charAt(at))
        && !sql.startsWith("--", at)
        && !sql.startsWith("/*", at)
        && at - start <= MAX_OPERATOR_LENGTH) {
      char c = sql.charAt(at);
      standard &= "+-*/<>=".indexOf(c) >= 0;
      lastNonSign = c == '+' || c == '-' ? lastNonSign : at;
      at++;
    }
    at = standard ? lastNonSign + 1 : at;
    return sql.substring(start, at);
  }

  private String symbol() {
    for (String symbol : LONG_SYMBOLS) {
      if (sql.startsWith(symbol, at)) {
        at += symbol.length();
        return symbol;
      }
    }
    return String.valueOf(sql.charAt(at++));
  }

  /** A string goes on in quotes on a later line, under the same rule for backslashes. */
  private String string(boolean escapes) {
    var value = new StringBuilder();
    int end;
    do {
      value.append(quoted('\'', escapes));
      end = at;
    } while (skipBlanks(false) && sql.startsWith("'", at));
    at = end;
    return value.toString();
  }

  private String quoted(char quote, boolean escapes) {
    int start = at++;
    var value = new StringBuilder();
    while (at < sql.length()) {
      char c = sql.charAt(at++);
      if (c == '\\' && escapes && at < sql.length()) {
        value.appendCodePoint(escape());
      } else if (c != quote) {
        value.append(c);
      } else if (at < sql.length() && sql.charAt(at) == quote) {
        value.append(sql.charAt(at++));
      } else {
        return value.toString();
      }
    }
    throw unclosed(start, quote == '"' ? "name" : "string", String.valueOf(quote));
  }

  private int escape() {
    int start = at;
    Matcher numeric = match(NUMERIC_ESCAPE);
    boolean unicode = Character.toLowerCase(sql.charAt(start)) == 'u';
    if (numeric != null) {
      int code =
          numeric.group(1) == null
              ? Integer.parseInt(numeric.group().substring(1), 16)
              : Integer.parseInt(numeric.group(), 8);
      // To Postgres the other escapes give bytes, which are characters only in ASCII.
      if (!postgres || (code > 0 && (unicode || code < 0x80))) {
        return code;
      }
    }
    if (postgres && (numeric != null || unicode)) {
      throw new SqlException(
          text.span(start - 1, at),
          "This escape does not give a character. Write the character itself.");
    }
    char letter = sql.charAt(at++);
    int control = "bfnrt".indexOf(letter);
    return control < 0 ? letter : "\b\f\n\r\t".charAt(control);
  }

  private String dollarQuoted(String tag) {
    int start = at;
    int end = sql.indexOf(tag, start);
    if (end < 0) {
      throw unclosed(start - tag.length(), "string", tag);
    }
    at = end + tag.length();
    return sql.substring(start, end);
  }

  private SqlException unclosed(int start, String what, String closer) {
    return new SqlException(
        text.span(start, sql.length()),
        "This %s is never closed. End it with %s.".formatted(what, closer));
  }
}

package dev.sluice.sql.postgres;

import dev.sluice.sql.SqlException;
import dev.sluice.sql.Syntax;
import dev.sluice.sql.Tokens;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Reads and writes names by SQL's rules. Faulty input gets an {@link SqlException}. */
public final class Identifiers {
  private Identifiers() {}

  /** The names in a list such as {@code id, "Due Date"}. */
  public static List<String> list(String commaList) {
    return whole(commaList, tokens -> tokens.commaSeparated(() -> name(tokens, "a column name")));
  }

  /** The one or two parts of {@code table} or {@code schema.table}. */
  public static List<String> qualified(String tableName) {
    return whole(
        tableName,
        tokens -> {
          String first = name(tokens, "a table name");
          return tokens.accept(".") ? List.of(first, name(tokens, "a table name")) : List.of(first);
        });
  }

  /** Prints what follows ORDER BY, which may hold only plain columns and their directions. */
  public static String orderBy(String text, Set<String> allowedColumns) {
    return whole(
        text,
        tokens -> String.join(", ", tokens.commaSeparated(() -> sortKey(tokens, allowedColumns))));
  }

  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  private static String sortKey(Tokens tokens, Set<String> allowedColumns) {
    Syntax.Identifier column = tokens.name("a column name");
    if (!allowedColumns.contains(column.name())) {
      throw new SqlException(
          column.span(), "There is no column " + quote(column.name()) + " to order by.");
    }
    String key = quote(column.name());
    if (!tokens.accept("asc") && tokens.accept("desc")) {
      key += " DESC";
    }
    if (!tokens.accept("nulls")) {
      return key;
    }
    if (tokens.accept("first")) {
      return key + " NULLS FIRST";
    }
    tokens.expect("last");
    return key + " NULLS LAST";
  }

  private static String name(Tokens tokens, String what) {
    return tokens.anyName(what).name();
  }

  private static <T> T whole(String text, Function<Tokens, T> rule) {
    Tokens tokens = Tokens.ofPostgres(text);
    T result = rule.apply(tokens);
    tokens.expectEnd();
    return result;
  }
}

package dev.sluice.sql.postgres;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Span;
import dev.sluice.sql.SqlException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A shape's where clause, with the meaning that Postgres gives it.
 *
 * @param filter reads columns of source 0, each NULL or the text that Postgres prints for it
 * @param sql one parenthesised expression, printed from the parsed tree with the parameters filled
 *     in. Compiling it gives an equal clause.
 * @param columns the names that the clause reads
 */
public record WhereClause(Expr filter, String sql, Set<String> columns) {
  static final int MAX_LENGTH = 1_000_000;
  static final int MAX_ITEMS = 10_000;
  static final int MAX_DIGITS = 1000;

  private static final Span NOWHERE = new Span(0, 0);
  private static final WhereClause EVERY_ROW =
      new WhereClause(Expr.Literal.TRUE, "(TRUE)", Set.of());

  /**
   * Compiles a clause, or with no text one that every row passes.
   *
   * @throws SqlException if it is faulty, or cannot be evaluated exactly as Postgres would
   */
  public static WhereClause compile(
      @Nullable String text, Map<Integer, String> params, List<TypedColumn> columns) {
    return compile(text, params, columns, false);
  }

  /** Compiles a clause that only Postgres will evaluate, so its filter must not be used. */
  public static WhereClause compileSubset(
      @Nullable String text, Map<Integer, String> params, List<TypedColumn> columns) {
    return compile(text, params, columns, true);
  }

  private static WhereClause compile(
      @Nullable String text,
      Map<Integer, String> params,
      List<TypedColumn> columns,
      boolean postgresOnly) {
    if (text == null) {
      return EVERY_ROW;
    }
    checkLength(text.length());
    for (int number = 1; number <= params.size(); number++) {
      if (!params.containsKey(number)) {
        throw new SqlException(
            NOWHERE,
            "Parameters must be numbered from 1 without gaps, but " + number + " is missing.");
      }
    }
    Node clause = Parser.parse(text, params);
    String sql = clause.parenthesised();
    checkLength(sql.length());
    var analyzer = new Analyzer(columns, postgresOnly);
    return new WhereClause(analyzer.condition(clause), sql, analyzer.usedColumns());
  }

  static void checkLength(long length) {
    if (length > MAX_LENGTH) {
      throw new SqlException(
          NOWHERE,
          "With its parameters, the clause is longer than the limit of "
              + MAX_LENGTH
              + " characters.");
    }
  }
}

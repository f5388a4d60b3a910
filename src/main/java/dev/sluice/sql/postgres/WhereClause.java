package dev.sluice.sql.postgres;

import dev.sluice.sql.Expr;
import dev.sluice.sql.SqlException;
import dev.sluice.sql.SqlText;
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
  private static final WhereClause EVERY_ROW =
      new WhereClause(Expr.Literal.TRUE, "(TRUE)", Set.of());

  /**
   * Compiles a clause, or with no text one that every row passes.
   *
   * @throws SqlException if it is faulty, or cannot be evaluated exactly as Postgres would
   */
  public static WhereClause compile(
      @Nullable String text, Map<Integer, String> params, List<TypedColumn> columns) {
    if (text == null) {
      return EVERY_ROW;
    }
    throw new SqlException(SqlText.of(text).span(), "Where clauses are not supported yet.");
  }

  /** Compiles a clause that only Postgres will evaluate, so its filter must not be used. */
  public static WhereClause compileSubset(
      @Nullable String text, Map<Integer, String> params, List<TypedColumn> columns) {
    return compile(text, params, columns);
  }
}

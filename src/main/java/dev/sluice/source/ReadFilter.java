package dev.sluice.source;

import dev.sluice.sql.Expr;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rows and columns that a read is for.
 *
 * @param sql a condition in the source's own SQL that every row read must meet, or null. It must be
 *     exactly one expression, as the plan compiler checks.
 * @param rowFilters unbound filters, of which a wanted row passes at least one. The read leaves out
 *     only rows that surely pass none under any value format, so the caller still evaluates them.
 * @param columns the columns to read, those that identify a row included, or null for all. The
 *     others keep their places and are {@link SourceRow#UNREAD}.
 * @param isForShape whether values are printed, in {@code sql}'s casts too, as shapes have them
 */
public record ReadFilter(
    @Nullable String sql,
    List<Expr> rowFilters,
    @Nullable Set<String> columns,
    boolean isForShape) {
  public static final ReadFilter EVERYTHING =
      new ReadFilter(null, List.of(Expr.Literal.TRUE), null);

  public ReadFilter(@Nullable String sql, List<Expr> rowFilters, @Nullable Set<String> columns) {
    this(sql, rowFilters, columns, false);
  }

  /** Its rows are for {@link Source#textDecoder} only. */
  public static ReadFilter forShapes(String sql, @Nullable Set<String> columns) {
    return new ReadFilter(sql, EVERYTHING.rowFilters, columns, true);
  }

  public boolean wants(String column) {
    return columns == null || columns.contains(column);
  }
}

package dev.sluice.sql.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Scope;
import dev.sluice.sql.Value;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds columns, and evaluates clauses on rows of the text that Postgres prints. */
final class WireRows {
  private WireRows() {}

  /** A column with a type such as {@code numeric(10,2)} or {@code text[]}. */
  static TypedColumn column(String name, String declared, TypedColumn.Collation collation) {
    String type = declared.replaceAll("[(\\[].*", "").replaceAll("^char$", "bpchar");
    TypedColumn.Kind kind =
        type.endsWith("status") ? TypedColumn.Kind.ENUM : TypedColumn.Kind.BUILT_IN;
    return new TypedColumn(name, type, kind, declared.endsWith("]"), -1, collation, false);
  }

  static Expr bind(Expr expr, Function<String, @Nullable String> row) {
    return expr.replaceLeaves(leaf -> {
      if (!(leaf instanceof Expr.Column column)) {
        return leaf;
      }
      String text = row.apply(column.name());
      // A slice, as the values of real rows are.
      return new Expr.Literal(
          text == null
              ? Value.NULL
              : new Value.Text(("<" + text + ">").getBytes(UTF_8), 1, text.getBytes(UTF_8).length));
    });
  }

  static Value evaluate(Expr expr, Function<String, @Nullable String> row) {
    return bind(expr, row).evaluate(Scope.NONE);
  }

  static boolean matches(WhereClause clause, Function<String, @Nullable String> row) {
    return bind(clause.filter(), row).holds(Scope.NONE);
  }
}

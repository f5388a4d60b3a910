package dev.sluice.plan.compiler;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Span;
import dev.sluice.sql.Syntax;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The state that builds up while one query is analysed, shared with its subqueries. */
final class Query {
  final Context context;
  final Dialect dialect;
  final Sources sources = new Sources();

  /** Where each call that reads a client's own parameters is first written. */
  final Map<Expr, Span> untrustedCalls = new LinkedHashMap<>();

  /** What {@code bucket.name} may name. Null when unknown, after a fault in the parameters. */
  @Nullable List<String> bucketParameters;

  /** Whether the analysis has reached what is selected for clients. */
  boolean isInSelectList;

  private final int errorsBefore;
  private int depth;

  Query(Context context, Dialect dialect) {
    this.context = context;
    this.dialect = dialect;
    this.errorsBefore = context.diagnostics().errorCount();
  }

  /** Reports an error, and returns a stand-in so that the analysis can go on to find more. */
  Expr error(Span span, String message) {
    context.diagnostics().error(span, message);
    return Expr.Literal.NULL;
  }

  void warn(Span span, String message) {
    context.diagnostics().warn(span, message);
  }

  String suggest(String name, Collection<String> known) {
    return context.diagnostics().suggest(name, known);
  }

  boolean hasErrors() {
    return context.diagnostics().errorCount() > errorsBefore;
  }

  /** Descends one level of the syntax. */
  <T> T nested(Span span, Supplier<T> step) {
    context.budget().spend(1, span);
    if (++depth > Syntax.MAX_DEPTH) {
      throw Syntax.tooDeep(span);
    }
    T result = step.get();
    depth--;
    return result;
  }

  /** Accounts for an expression that takes the place of a subquery's column. */
  Expr inline(Expr expr, Span span) {
    context.budget().spendOn(expr, span);
    if (depth + expr.depth() > Syntax.MAX_DEPTH) {
      throw Syntax.tooDeep(span);
    }
    return expr;
  }

  void warnIfFolded(Syntax.Identifier identifier) {
    String written = identifier.unquoted();
    if (dialect.isLegacy() && written != null && !written.equals(identifier.name())) {
      warn(
          identifier.span(),
          "`%s` is read as `%s`. Write \"%s\" to keep its case."
              .formatted(written, identifier.name(), written));
    }
  }
}

package dev.sluice.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression as it was written, before its names mean anything. */
public sealed interface Syntax {
  /** How deeply expressions and subqueries may nest. */
  int MAX_DEPTH = 200;

  static SqlException tooDeep(Span span) {
    return new SqlException(
        span,
        "This is nested more deeply than the limit of " + MAX_DEPTH + " levels. Simplify it.");
  }

  Span span();

  /**
   * A name, folded to lower case unless it was quoted.
   *
   * @param unquoted how it was written, or null if it was in quotes
   */
  record Identifier(String name, @Nullable String unquoted, Span span) {}

  record Constant(Value value, Span span) implements Syntax {}

  record Name(@Nullable Identifier qualifier, Identifier name, Span span) implements Syntax {}

  record FunctionCall(
      @Nullable Identifier qualifier, Identifier name, List<Syntax> arguments, Span span)
      implements Syntax {}

  record Operation(Operator operator, List<Syntax> operands, Span span) implements Syntax {}

  /** Membership in a subquery or a JSON array. A written list is an {@link Operator#IN_LIST}. */
  record In(Syntax subject, Syntax collection, boolean negated, Span span) implements Syntax {}

  record Subquery(Select select, Span span) implements Syntax {}
}

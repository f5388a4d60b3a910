package dev.sluice.sql.postgres;

import dev.sluice.sql.postgres.Node.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Joins a client's clause to one that limits what the client may see. Postgres tests conditions in
 * any order, so one that can raise an error would tell of rows beyond the limit: {@code id = 7 AND
 * 1 / (pay - 100) = 0} fails only for the right guess.
 */
public final class Leakproof {
  private Leakproof() {}

  /**
   * Both clauses are {@link WhereClause#sql}. Conditions that cannot fail stay where an index can
   * serve them.
   */
  public static String within(String limit, String clause) {
    List<String> conditions = new ArrayList<>(List.of(limit));
    List<Node> guarded = new ArrayList<>();
    for (Node condition : conjuncts(Parser.parse(clause, Map.of())).toList()) {
      if (cannotFail(condition)) {
        conditions.add(condition.sql());
      } else {
        guarded.add(condition);
      }
    }
    if (!guarded.isEmpty()) {
      conditions.add("CASE WHEN " + limit + " THEN " + Node.join(guarded, " AND ") + " END");
    }
    return String.join(" AND ", conditions);
  }

  private static Stream<Node> conjuncts(Node node) {
    return node.form() == Form.AND
        ? node.operands().stream().flatMap(Leakproof::conjuncts)
        : Stream.of(node);
  }

  /** An error in a constant is the same for every row, and so does not count. */
  private static boolean cannotFail(Node node) {
    return isConstant(node)
        || (isHarmless(node) && node.operands().stream().allMatch(Leakproof::cannotFail));
  }

  private static boolean isHarmless(Node node) {
    return switch (node.form()) {
      case COLUMN, NUMBER, STRING, BOOLEAN, NULL, AND, OR, NOT, IS -> true;
      case NOT_DISTINCT, BETWEEN, BETWEEN_SYMMETRIC, IN -> true;
      case CALL, ANY, ALL ->
          // A pattern from a row may end in an escape.
          node.name().contains("~~")
              ? isConstant(node.operands().getLast())
              : Comparisons.knows(node.name()) || List.of("lower", "upper").contains(node.name());
      case AT_TIME_ZONE, CAST, ARRAY_CAST, ARRAY, ROW, SUBSCRIPT, SLICE -> false;
    };
  }

  private static boolean isConstant(Node node) {
    return node.form() != Form.COLUMN && node.operands().stream().allMatch(Leakproof::isConstant);
  }
}

package dev.sluice.source.postgres;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins SQL conditions. Each one, given or returned, binds more tightly than AND. */
final class Conditions {
  static final String TRUE = "true";
  static final String FALSE = "false";

  private Conditions() {}

  /** A user's expression, which may end in a comment. */
  static String written(@Nullable String sql) {
    return sql == null ? TRUE : "(" + sql + (sql.contains("--") ? "\n)" : ")");
  }

  static String and(List<String> conditions) {
    return join(conditions, " AND ", TRUE, FALSE);
  }

  static String or(List<String> conditions) {
    return join(conditions, " OR ", FALSE, TRUE);
  }

  private static String join(
      List<String> conditions, String operator, String neutral, String decisive) {
    if (conditions.contains(decisive)) {
      return decisive;
    }
    List<String> operands =
        conditions.stream().filter(operand -> !operand.equals(neutral)).distinct().toList();
    return switch (operands.size()) {
      case 0 -> neutral;
      case 1 -> operands.getFirst();
      default -> "(" + String.join(operator, operands) + ")";
    };
  }
}

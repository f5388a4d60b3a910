package dev.sluice.sql.postgres;

import dev.sluice.sql.Span;
import dev.sluice.sql.SqlException;
import dev.sluice.sql.Syntax;
import java.util.List;
import java.util.StringJoiner;

/**
 * A part of a clause as it was written.
 *
 * @param name the column, literal, operator, function or type, as the form requires
 * @param sql how it is printed, which needs no further parentheses to be an operand
 * @param weight an upper bound on its size once the operands that it uses twice are copied
 */
record Node(
    Form form, String name, List<Node> operands, String sql, Span span, int depth, long weight) {
  enum Form {
    COLUMN,
    NUMBER,
    STRING,
    BOOLEAN,
    NULL,
    AND,
    OR,
    NOT,
    /** Named null, true, false or unknown. */
    IS,
    NOT_DISTINCT,
    BETWEEN,
    BETWEEN_SYMMETRIC,
    IN,
    ANY,
    ALL,
    /** An operator or a function. */
    CALL,
    AT_TIME_ZONE,
    /** The operand, then the type's modifiers. */
    CAST,
    ARRAY_CAST,
    ARRAY,
    ROW,
    SUBSCRIPT,
    /** The array, then a lower and an upper bound for each dimension. */
    SLICE
  }

  /** Printing can nest twice for each level, and what is printed must parse again. */
  static final int MAX_DEPTH = Syntax.MAX_DEPTH / 2 - 2;

  private static final int MAX_WEIGHT = 1_000_000;

  static Node of(Form form, String name, List<Node> operands, String sql, Span span) {
    int depth = 0;
    long weight = 1;
    for (Node operand : operands) {
      depth = Math.max(depth, operand.depth + 1);
      weight += operand.weight;
    }
    weight +=
        switch (form) {
          case BETWEEN -> operands.getFirst().weight;
          case BETWEEN_SYMMETRIC -> 3 * weight;
          case IN -> operands.getFirst().weight * (operands.size() - 2);
          default -> 0;
        };
    if (depth > MAX_DEPTH) {
      throw new SqlException(
          span,
          "Operators are nested more deeply than the limit of "
              + MAX_DEPTH
              + " levels. Simplify the clause.");
    }
    if (weight > MAX_WEIGHT) {
      throw new SqlException(
          span,
          "The clause takes more than the limit of "
              + MAX_WEIGHT
              + " steps for a row. Simplify it.");
    }
    return new Node(form, name, operands, sql, span, depth, weight);
  }

  String parenthesised() {
    boolean already = sql.startsWith("(") && sql.endsWith(")");
    return already ? sql : "(" + sql + ")";
  }

  static String join(List<Node> nodes, String separator) {
    var joined = new StringJoiner(separator);
    nodes.forEach(node -> joined.add(node.sql));
    return joined.toString();
  }
}

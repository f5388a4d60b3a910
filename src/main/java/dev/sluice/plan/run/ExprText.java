package dev.sluice.plan.run;

import static java.util.stream.Collectors.joining;

import dev.sluice.plan.Selection;
import dev.sluice.plan.TableName;
import dev.sluice.sql.Casts;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Value;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** Writes a plan's expressions as SQL, for people to read. */
record ExprText(Selection selection) {
  String of(Expr expr) {
    return switch (expr) {
      case Expr.Literal(Value value) -> of(value);
      case Expr.Column(_, String name) ->
          name.matches("[a-z_][a-z0-9_]*") ? name : TableName.quote(name);
      case Expr.TableFact(_, var kind) -> kind.name().toLowerCase(Locale.ROOT) + "()";
      case Expr.Slot(int slot) -> entry(slot);
      case Expr.RequestData data -> owner(data) + ".parameters()";
      case Expr.Call(Operator operator, List<Expr> operands) -> call(operator, operands);
    };
  }

  String of(List<Expr> tuple) {
    return tuple.size() == 1 ? of(tuple.getFirst()) : "(" + listed(tuple) + ")";
  }

  static String of(Value value) {
    return switch (value) {
      case Value.Null _ -> "NULL";
      case Value.Numeric numeric -> of(numeric.number());
      case Value.Decimal decimal -> decimal.value().toPlainString();

      case Value.Text text -> "'" + text.toString().replace("'", "''") + "'";
      case Value.Blob(byte[] bytes) -> "x'" + HexFormat.of().formatHex(bytes) + "'";
      default -> String.valueOf(Casts.toText(value));
    };
  }

  private String entry(int slot) {
    int expansion = Selection.expansionOf(slot);
    return "json_each(%s).%s"
        .formatted(
            of(selection.expansions().get(expansion).document()),
            slot == Selection.keySlot(expansion) ? "key" : "value");
  }

  private static String owner(Expr.RequestData data) {
    return data == Expr.RequestData.TOKEN ? "auth" : data.name().toLowerCase(Locale.ROOT);
  }

  /** Whether this is written as one call, such as {@code auth.user_id()}. */
  static boolean isParameter(Expr expr) {
    return expr instanceof Expr.Call(Operator operator, List<Expr> operands)
        && (operator == Operator.JSON_VALUE || operator == Operator.LEGACY_JSON_VALUE)
        && operands.getFirst() instanceof Expr.RequestData;
  }

  private String call(Operator operator, List<Expr> operands) {
    if (isParameter(new Expr.Call(operator, operands))) {
      String call =
          owner((Expr.RequestData) operands.getFirst()) + ".parameter(" + of(operands.get(1)) + ")";
      return call.equals("auth.parameter('sub')") ? "auth.user_id()" : call;
    }
    List<String> parts = operands.stream().map(this::operand).toList();
    String id = operator.id().replace("legacy_", "");
    String keyword = id.toUpperCase(Locale.ROOT).replace('_', ' ');
    return switch (operator) {
      case AND, OR, IS -> String.join(" " + keyword + " ", parts);
      case NOT -> "NOT " + parts.getFirst();
      case IS_NULL, IS_TRUE, IS_FALSE -> parts.getFirst() + " " + keyword;
      case BETWEEN -> "%s BETWEEN %s AND %s".formatted(parts.get(0), parts.get(1), parts.get(2));
      case IN_LIST ->
          parts.getFirst() + " IN (" + listed(operands.subList(1, operands.size())) + ")";
      case IN_JSON, IN_JSON_ARRAY -> String.join(" IN ", parts);
      case ARRAY_OR_ERROR, ARRAY_OR_NULL, KEEP_NULL, EXACT -> parts.getFirst();
      case TO_TEXT, TO_INTEGER, TO_REAL, TO_NUMERIC, TO_BLOB ->
          "CAST(%s AS %s)".formatted(parts.getFirst(), id.substring("to_".length()));
      case CASE -> "CASE " + arms(parts);
      case CASE_OF -> "CASE " + parts.getFirst() + " " + arms(parts.subList(1, parts.size()));
      default ->
          Character.isLetter(id.charAt(0))
              ? id + "(" + listed(operands) + ")"
              : String.join(" " + id + " ", parts);
    };
  }

  private static String arms(List<String> parts) {
    var arms = new StringBuilder();
    for (int i = 0; i + 1 < parts.size(); i += 2) {
      arms.append("WHEN %s THEN %s ".formatted(parts.get(i), parts.get(i + 1)));
    }
    return arms + "ELSE " + parts.getLast() + " END";
  }

  private String operand(Expr expr) {
    boolean bare =
        !(expr instanceof Expr.Call call)
            || call.operator().isFunction()
            || call.operator() == Operator.EXACT
            || isParameter(expr);
    return bare ? of(expr) : "(" + of(expr) + ")";
  }

  private String listed(List<Expr> items) {
    return items.stream().map(this::of).collect(joining(", "));
  }
}

package dev.sluice.plan.json;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Expr.RequestData;
import dev.sluice.sql.Expr.TableFact;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Value;
import java.util.HexFormat;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The stored form of an expression. Numbers are strings, which no JSON store rewrites. */
final class ExprJson {
  private ExprJson() {}

  static ObjectNode write(Expr expr) {
    return switch (expr) {
      case Expr.Literal literal -> write(literal.value());
      case Expr.Column column -> node("column").put("name", column.name());
      case Expr.Slot slot -> node("slot").put("index", slot.index());
      case TableFact fact ->
          node(
              switch (fact.kind()) {
                case SCHEMA -> "schema";
                case TABLE_NAME -> "table_name";
                case TABLE_SUFFIX -> "table_suffix";
              });
      case RequestData data ->
          node(
              switch (data) {
                case TOKEN -> "token";
                case CONNECTION -> "connection";
                case SUBSCRIPTION -> "subscription";
              });
      case Expr.Call call ->
          node("call")
              .put("operator", call.operator().id())
              .set("arguments", PlanJson.array(call.arguments(), ExprJson::write));
    };
  }

  private static ObjectNode write(Value value) {
    return switch (value) {
      case Value.Null _ -> node("null");
      case Value.Int integer -> node("integer").put("value", Long.toString(integer.value()));
      case Value.Real real -> node("real").put("value", Double.toString(real.value()));
      case Value.Text text -> node("text").put("value", text.toString());
      case Value.Blob blob -> node("blob").put("value", HexFormat.of().formatHex(blob.bytes()));
      case Value.PostgresValue _ ->
          throw new IllegalArgumentException("A shape's clause is stored as SQL");
    };
  }

  private static ObjectNode node(String type) {
    return PlanJson.object().put("type", type);
  }

  static Expr read(JsonNode node) {
    String type = node.required("type").stringValue();
    return switch (type) {
      case "null" -> Expr.Literal.NULL;
      case "integer" ->
          new Expr.Literal(new Value.Int(Long.parseLong(node.required("value").stringValue())));
      case "real" ->
          new Expr.Literal(
              new Value.Real(Double.parseDouble(node.required("value").stringValue())));
      case "text" -> new Expr.Literal(Value.Text.of(node.required("value").stringValue()));
      case "blob" ->
          new Expr.Literal(
              new Value.Blob(HexFormat.of().parseHex(node.required("value").stringValue())));
      case "column" -> new Expr.Column(0, node.required("name").stringValue());
      case "slot" -> new Expr.Slot(node.required("index").intValue());
      case "schema" -> new TableFact(0, TableFact.Kind.SCHEMA);
      case "table_name" -> new TableFact(0, TableFact.Kind.TABLE_NAME);
      case "table_suffix" -> new TableFact(0, TableFact.Kind.TABLE_SUFFIX);
      case "token" -> RequestData.TOKEN;
      case "connection" -> RequestData.CONNECTION;
      case "subscription" -> RequestData.SUBSCRIPTION;
      case "call" ->
          new Expr.Call(
              operator(node.required("operator").stringValue()),
              PlanJson.list(node, "arguments", ExprJson::read));
      default -> throw PlanJson.damaged("Unknown kind of expression " + type);
    };
  }

  private static Operator operator(String id) {
    Operator operator = Operator.withId(id);
    if (operator == null) {
      throw PlanJson.damaged("Unknown operator " + id);
    }
    return operator;
  }
}

package dev.sluice.sql;

import dev.sluice.sql.Json.Entry;
import dev.sluice.sql.Value.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operators and functions that read JSON. */
final class JsonFunctions {
  private static final Text NULL_TEXT = Text.of("null");
  private static final Text ROOT = Text.of("$");

  private JsonFunctions() {}

  /** Evaluates any operator that takes a document and a path. */
  static Value extract(Operator operator, List<Expr> arguments, Scope scope) {
    Value path = arguments.size() > 1 ? arguments.get(1).evaluate(scope) : ROOT;
    Json document = path instanceof Value.Null ? null : document(arguments.get(0), scope);
    if (document == null) {
      return Value.NULL;
    }
    if ((operator == Operator.JSON_EXTRACT || operator == Operator.LEGACY_JSON_EXTRACT)
        && !JsonPath.isRooted(Casts.toText(path).toString())) {
      throw new EvaluationException("The path given to json_extract() must start with $.");
    }
    boolean splitBare =
        operator == Operator.LEGACY_JSON_TEXT || operator == Operator.LEGACY_JSON_VALUE;
    Json found = JsonPath.find(document, path, splitBare);
    if (found == null) {
      return Value.NULL;
    }
    boolean isNull = found instanceof Json.Scalar scalar && scalar.value() instanceof Value.Null;
    return switch (operator) {
      case JSON_TEXT -> found.toText();
      case LEGACY_JSON_TEXT -> isNull ? Value.NULL : found.toText();
      case LEGACY_JSON_VALUE, LEGACY_JSON_EXTRACT -> isNull ? NULL_TEXT : found.toValue();
      case JSON_ARRAY_LENGTH ->
          new Value.Int(found instanceof Json.Array array ? array.items().size() : 0);
      default -> found.toValue();
    };
  }

  private static @Nullable Json document(Expr expr, Scope scope) {
    if (expr instanceof Expr.RequestData data) {
      return scope.document(data);
    }
    Value value = expr.evaluate(scope);
    return value instanceof Value.Null ? null : Json.parse(Casts.toText(value));
  }

  static boolean isValid(Value value) {
    try {
      Json.parse(Casts.toText(value));
      return true;
    } catch (EvaluationException malformed) {
      return false;
    }
  }

  static Text keys(Value document) {
    if (!(Json.parse(Casts.toText(document)) instanceof Json.Members members)) {
      throw new EvaluationException("json_keys() was given JSON that is not an object.");
    }
    var names = new ArrayList<Json>();
    for (String name : members.names()) {
      names.add(new Json.Scalar(Text.of(name)));
    }
    return new Json.Array(names).toText();
  }

  static List<Entry> each(Value document) {
    return document instanceof Value.Null ? List.of() : entries(parseCollection(document));
  }

  private static Json parseCollection(Value document) {
    if (!(document instanceof Text text)) {
      throw new EvaluationException(
          "Expected JSON text, but found a value of type " + Casts.typeName(document) + ".");
    }
    return Json.parse(text);
  }

  private static List<Entry> entries(Json json) {
    var entries = new ArrayList<Entry>();
    if (json instanceof Json.Array array) {
      for (Json item : array.items()) {
        entries.add(new Entry(new Value.Int(entries.size()), item.toValue()));
      }
    } else if (json instanceof Json.Members members) {
      for (Json value : members.values()) {
        entries.add(new Entry(Text.of(members.names().get(entries.size())), value.toValue()));
      }
    } else {
      entries.add(new Entry(Value.NULL, json.toValue()));
    }
    return entries;
  }

  /** Text that opens like an array is left for its reader to parse. Other text must be JSON. */
  static boolean isArray(Value value) {
    return value instanceof Text text
        && ((text.length() > 0 && text.utf8()[text.offset()] == '[')
            || Json.parse(text) instanceof Json.Array);
  }

  static Value requireArray(Value value) {
    if (!isArray(value)) {
      throw new EvaluationException("Expected a JSON array, but found another kind of value.");
    }
    return value;
  }

  static boolean contains(Value document, Value wanted) {
    for (Entry entry : each(document)) {
      if (Comparison.equal(entry.value(), wanted)) {
        return true;
      }
    }
    return false;
  }

  static boolean overlap(Value left, Value right) {
    var leftValues = new HashSet<Key>();
    for (Entry entry : each(left)) {
      leftValues.add(Key.of(entry.value()));
    }
    for (Entry entry : each(right)) {
      if (Key.canHold(entry.value()) && leftValues.contains(Key.of(entry.value()))) {
        return true;
      }
    }
    return false;
  }
}

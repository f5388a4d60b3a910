package dev.sluice.shapes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.replication.ShapeException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A query for some of a shape's rows, which Postgres answers directly.
 *
 * @param where a further filter, or null
 */
record Subset(
    @Nullable String where,
    Map<Integer, String> params,
    @Nullable String orderBy,
    @Nullable Long limit,
    @Nullable Long offset) {
  static final String PARAMETER = "subset";
  static final int MAX_BODY_BYTES = 1 << 20;

  private static final List<String> NAMES =
      List.of("where", "params", "order_by", "limit", "offset");

  /** The subset that the query string asks for, if any. */
  static @Nullable Subset inQuery(Parameters given) {
    var members = JsonMapper.shared().createObjectNode();
    for (String name : NAMES) {
      String value = given.optional("subset__" + name);
      if (value != null) {
        members.set(
            name, name.equals("params") ? parse(value.getBytes(UTF_8)) : members.stringNode(value));
      }
    }
    return members.isEmpty() ? null : of(members);
  }

  static @Nullable Subset inBody(byte[] body) {
    JsonNode members = parse(body);
    if (members.isMissingNode()) {
      return null;
    }
    members = members.has(PARAMETER) ? members.get(PARAMETER) : members;
    if (!members.isObject()) {
      throw new ShapeException(PARAMETER, "The body must be a JSON object.");
    }
    return of(members);
  }

  private static JsonNode parse(byte[] json) {
    try {
      return JsonMapper.shared()
          .reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .readTree(json);
    } catch (JacksonException e) {
      throw new ShapeException(PARAMETER, "This is not JSON: " + e.getOriginalMessage());
    }
  }

  private static Subset of(JsonNode members) {
    JsonNode params = members.path("params");
    if (!params.isObject() && !params.isMissingNode() && !params.isNull()) {
      throw fault("params", "It must be a JSON object, such as {\"1\":\"x\"}.");
    }
    Map<String, String> given = new HashMap<>();
    params.forEachEntry((key, value) -> {
      if (!value.isValueNode() || value.isNull()) {
        throw fault("params", "Each value must be a string, a number or a boolean.");
      }
      given.put(key, value.asString());
    });
    var subset =
        new Subset(
            text(members, "where"),
            Parameters.numbered(PARAMETER + ".params", given),
            text(members, "order_by"),
            number(members, "limit", 1),
            number(members, "offset", 0));
    if (subset.orderBy == null && (subset.limit != null || subset.offset != null)) {
      throw fault("order_by", "A limit or an offset needs an order.");
    }
    return subset;
  }

  private static @Nullable String text(JsonNode members, String name) {
    JsonNode value = members.path(name);
    if (value.isContainer()) {
      throw fault(name, "It must not be a list or an object.");
    }
    return value.isMissingNode() || value.isNull() || value.asString().isBlank()
        ? null
        : value.asString();
  }

  private static @Nullable Long number(JsonNode members, String name, int least) {
    String digits = text(members, name);
    if (digits != null && (!digits.matches("\\d{1,18}") || Long.parseLong(digits) < least)) {
      throw fault(name, "It must be a whole number, at least " + least + ".");
    }
    return digits == null ? null : Long.valueOf(digits);
  }

  static ShapeException fault(String member, String message) {
    return new ShapeException(PARAMETER + "." + member, message);
  }
}

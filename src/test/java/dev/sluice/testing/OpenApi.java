package dev.sluice.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.SluiceProcess.Response;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The API's description, to hold real responses against. */
public final class OpenApi {
  public static final JsonNode DOCUMENT =
      new YAMLMapper().readTree(OpenApi.class.getResourceAsStream("/openapi.yaml"));

  private OpenApi() {}

  /** Each operation, as its method, a space and its path. */
  public static List<String> routes() {
    return DOCUMENT.get("paths").properties().stream()
        .flatMap(path ->
            path.getValue().propertyNames().stream()
                .map(method -> method.toUpperCase(Locale.ROOT) + " " + path.getKey()))
        .toList();
  }

  /** Fails on a field that is not described, has another type, or is required and missing. */
  public static Response checked(String path, Response response) {
    JsonNode responses = DOCUMENT.get("paths").required(path).iterator().next().get("responses");
    String status = Integer.toString(response.status());
    JsonNode described = resolved(responses.required(responses.has(status) ? status : "default"));
    check(described.requiredAt("/content/application~1json/schema"), response.json(), path + " ");
    return response;
  }

  private static void check(JsonNode reference, JsonNode value, String place) {
    JsonNode schema = resolved(reference);
    if (schema.has("oneOf")) {
      check(schema.get("oneOf").get(value.isNull() ? 1 : 0), value, place);
      return;
    }
    String type = value.getNodeType().name().toLowerCase(Locale.ROOT);
    assertThat(schema.required("type").toString())
        .as(place)
        .containsPattern(value.isIntegralNumber() ? "integer|number" : type);
    if (schema.has("enum")) {
      assertThat(schema.get("enum")).as(place).contains(value);
    }
    schema.path("required").forEach(field -> value.required(field.asString()));
    if (value.isArray()) {
      value.forEach(item -> check(schema.required("items"), item, place + "[]"));
    } else if (schema.has("properties") && !schema.has("additionalProperties")) {
      value.forEachEntry((name, field) ->
          check(schema.get("properties").required(name), field, place + "/" + name));
    }
  }

  private static JsonNode resolved(JsonNode node) {
    return node.has("$ref") ? DOCUMENT.requiredAt(node.get("$ref").asString().substring(1)) : node;
  }
}

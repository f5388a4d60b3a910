package dev.sluice.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.PublishedSchema;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ServiceSchemaTest {
  private static final JsonNode ROOT = PublishedSchema.SERVICE.root();

  @Test
  void hasExactlyTheReadersKeysWithTheirKinds() {
    assertAgree(ServiceFile.class, ROOT, "");
  }

  private static void assertAgree(Type type, JsonNode node, String path) {
    String reference = node.path("$ref").asString("#");
    JsonNode schema = node.has("$ref") ? ROOT.requiredAt(reference.substring(1)) : node;
    if (type instanceof ParameterizedType list && list.getRawType() == List.class) {
      assertAgree(list.getActualTypeArguments()[0], schema.required("items"), path + "[]");
    } else if (type instanceof Class<?> section && section.isRecord()) {
      Map<String, Type> keys = new HashMap<>();
      for (RecordComponent key : section.getRecordComponents()) {
        keys.put(
            key.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT),
            key.getGenericType());
      }
      JsonNode properties = schema.required("properties");
      assertThat(properties.propertyNames())
          .as(path)
          .containsExactlyInAnyOrderElementsOf(keys.keySet());
      assertThat(schema.required("additionalProperties").asBoolean()).as(path).isFalse();
      keys.forEach((key, kind) -> assertAgree(kind, properties.get(key), path + "." + key));
    } else {
      assertThat(reference.endsWith("/integer"))
          .as(path)
          .isEqualTo(type == int.class || type == Integer.class);
      assertThat(reference.endsWith("/flag"))
          .as(path)
          .isEqualTo(type == boolean.class || type == Boolean.class);
    }
  }
}

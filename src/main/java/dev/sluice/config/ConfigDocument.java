package dev.sluice.config;

import dev.sluice.auth.RejectedAddresses;
import dev.sluice.plan.NearestName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.deser.jdk.StringDeserializer;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * A configuration file's values, each with its line, addressed by paths such as {@code
 * api.tokens[0]}. Scalars stay text until they are bound, so a password of 0123 keeps its zero. The
 * libraries' messages quote the file, secrets included, and are never passed on.
 */
final class ConfigDocument {
  static final YAMLMapper YAML =
      YAMLMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .withCoercionConfigDefaults(
              rules -> rules.setCoercion(CoercionInputShape.EmptyString, CoercionAction.Fail))
          // Jackson's short cut for lists of text takes a nested list for null. A subclass avoids
          // it.
          .addModule(new SimpleModule().addDeserializer(String.class, new StringDeserializer() {}))
          .build();

  private final String origin;
  private final Map<String, Integer> lines = new HashMap<>();
  private final ObjectNode root = (ObjectNode) YAML.readTree(ServiceFile.DEFAULTS);

  ConfigDocument(ConfigText source, Map<String, String> environment) {
    this.origin = source.origin();
    new ConfigParser(this, environment).read(source, root);
  }

  JsonNode tree() {
    return root;
  }

  ServiceFile bind() {
    try {
      return YAML.treeToValue(root, ServiceFile.class);
    } catch (UnrecognizedPropertyException e) {
      List<String> known = e.getKnownPropertyIds().stream().map(String::valueOf).sorted().toList();
      throw error(pathOf(e), "is not a known key." + NearestName.hint(e.getPropertyName(), known));
    } catch (MismatchedInputException e) {
      throw error(pathOf(e), "must be " + describe(e.getTargetType()) + ".");
    }
  }

  int port(String path, int value) {
    if (value < 1 || value > 65535) {
      throw error(path, "must be a port number from 1 to 65535.");
    }
    return value;
  }

  int positive(String path, @Nullable Integer value, int byDefault) {
    if (value != null && value < 1) {
      throw error(path, "must be at least 1.");
    }
    return Objects.requireNonNullElse(value, byDefault);
  }

  RejectedAddresses addresses(String path, List<String> ranges) {
    try {
      return new RejectedAddresses(ranges);
    } catch (IllegalArgumentException e) {
      throw error(path, "has a bad entry. " + e.getMessage());
    }
  }

  ConfigException error(String path, String predicate) {
    return new ConfigException(sentence(path, predicate));
  }

  /** Says something of a key, at its line, or at its section's if the key is absent. */
  String sentence(String path, String predicate) {
    String known = path;
    while (!known.isEmpty() && !lines.containsKey(known)) {
      known = known.substring(0, Math.max(0, known.lastIndexOf('.')));
    }
    return at(lines.get(known)) + path + " " + predicate;
  }

  /** Returns the line on which the path was set before, if it was. */
  @Nullable Integer place(String path, int line) {
    return lines.put(path, line);
  }

  String at(@Nullable Integer line) {
    return origin + (line == null ? "" : ", line " + line) + ": ";
  }

  static String child(String path, String key) {
    return path.isEmpty() ? key : path + "." + key;
  }

  private static String pathOf(JacksonException e) {
    String path = "";
    for (JacksonException.Reference step : e.getPath()) {
      String key = step.getPropertyName();
      path = key == null ? path + "[" + step.getIndex() + "]" : child(path, key);
    }
    return path;
  }

  private static String describe(@Nullable Class<?> type) {
    return switch (Objects.requireNonNullElse(type, Object.class).getSimpleName()) {
      case "int", "Integer" -> "a whole number";
      case "boolean", "Boolean" -> "true or false";
      case "String" -> "a single value";
      case "List", "ArrayList" -> "a list, such as [a, b]";
      default -> "a section of keys and values";
    };
  }
}

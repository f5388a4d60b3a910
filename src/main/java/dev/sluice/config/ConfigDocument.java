package dev.sluice.config;

import dev.sluice.auth.RejectedAddresses;
import dev.sluice.plan.NearestName;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.deser.jdk.StringDeserializer;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLParser;

/**
 * A configuration file's values, each with its line, addressed by paths such as {@code
 * api.tokens[0]}. Scalars stay text until they are bound, so a password of 0123 keeps its zero. The
 * libraries' messages quote the file, secrets included, and are never passed on.
 */
final class ConfigDocument {
  private static final YAMLMapper YAML =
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

  private static final Pattern JSON_START = Pattern.compile("\\uFEFF?\\s*\\{");
  private static final Set<String> NULLS = Set.of("~", "Null", "NULL");

  private final String origin;
  private final Map<String, String> environment;
  private final Map<String, Integer> lines = new HashMap<>();
  private final ObjectNode root = (ObjectNode) YAML.readTree(ServiceFile.DEFAULTS);

  ConfigDocument(ConfigText source, Map<String, String> environment) {
    this.origin = source.origin();
    this.environment = environment;
    try (var parser = (YAMLParser) YAML.createParser(withoutJsonTabs(source.text()))) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new ConfigException(origin + " must hold keys such as replication and storage.");
      }
      readMapping(parser, "", root);
      if (parser.nextToken() != null && parser.currentToken().isStructStart()) {
        throw new ConfigException(at(lineOf(parser)) + "a second YAML document begins. Remove it.");
      }
    } catch (JacksonException e) {
      throw malformed(e);
    }
  }

  /** JSON is YAML but for its tabs, which it only has between tokens. */
  private static String withoutJsonTabs(String text) {
    return JSON_START.matcher(text).lookingAt() ? text.replace('\t', ' ') : text;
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

  private String at(@Nullable Integer line) {
    return origin + (line == null ? "" : ", line " + line) + ": ";
  }

  private ObjectNode readMapping(YAMLParser parser, String path, ObjectNode into) {
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      String keyPath = child(path, key);
      Integer earlier = lines.put(keyPath, lineOf(parser));
      if (earlier != null) {
        throw error(
            keyPath, "is already set on line %d. Remove one of the two.".formatted(earlier));
      }
      parser.nextToken();
      JsonNode value = readValue(parser, keyPath, into.path(key));
      if (value != null) {
        into.set(key, value);
      }
    }
    return into;
  }

  private ArrayNode readList(YAMLParser parser, String path) {
    ArrayNode list = root.arrayNode();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      String itemPath = path + "[" + list.size() + "]";
      lines.put(itemPath, lineOf(parser));
      JsonNode item = readValue(parser, itemPath, root.missingNode());
      if (item == null) {
        throw error(itemPath, "is empty. Give it a value or remove it.");
      }
      list.add(item);
    }
    return list;
  }

  private @Nullable JsonNode readValue(YAMLParser parser, String path, JsonNode defaults) {
    if (parser.isCurrentAlias()) {
      throw error(path, "is a YAML alias. Write the value out, in quotes if it starts with *.");
    }
    String tag = parser.getTypeId();
    if ("env".equals(tag) && parser.currentToken().isScalarValue()) {
      return root.stringNode(variable(path, parser.getString()));
    }
    if (tag != null && !tag.startsWith("tag:yaml.org,")) {
      throw error(path, "has a tag other than !env NAME. Quote a value that starts with !.");
    }
    return switch (parser.currentToken()) {
      case START_OBJECT ->
          readMapping(parser, path, defaults instanceof ObjectNode d ? d : root.objectNode());
      case START_ARRAY -> readList(parser, path);
      case VALUE_NULL -> null;
      default -> isNull(parser) ? null : root.stringNode(parser.getString());
    };
  }

  /** Jackson knows only JSON's spelling. Quotes show in the width that the value takes up. */
  private static boolean isNull(YAMLParser parser) {
    int width =
        parser.currentLocation().getColumnNr() - parser.currentTokenLocation().getColumnNr();
    return NULLS.contains(parser.getString()) && width == parser.getStringLength();
  }

  private String variable(String path, String reference) {
    String[] parts = reference.split("::", 2);
    String name = parts[0];
    if (!name.startsWith("PS_")) {
      throw error(path, "reads the variable %s, whose name must start with PS_.".formatted(name));
    }
    String value = environment.get(name);
    if (value == null) {
      throw error(path, "reads the variable %s, which is not set.".formatted(name));
    }
    String type = parts.length == 1 ? "string" : parts[1];
    String converted =
        switch (type) {
          case "string" -> value;
          case "number" -> asNumber(value);
          case "boolean" -> value.matches("(?i)true|false") ? value.toLowerCase(Locale.ROOT) : null;
          default -> throw error(path, "asks for ::%s. Use ::number or ::boolean.".formatted(type));
        };
    if (converted == null) {
      throw error(path, "reads the variable %s, which is not a %s.".formatted(name, type));
    }
    return converted;
  }

  private static @Nullable String asNumber(String text) {
    try {
      return new BigDecimal(text.strip()).toString();
    } catch (NumberFormatException _) {
      return null;
    }
  }

  private ConfigException malformed(JacksonException e) {
    if (e.getCause() instanceof MarkedYamlEngineException yaml) {
      Integer line = yaml.getProblemMark().map(Mark::getLine).map(n -> n + 1).orElse(null);
      // What follows "found" may be part of a secret.
      String problem = yaml.getProblem().replaceFirst("(?s),? but found.*", "");
      return new ConfigException(at(line) + "this is not valid YAML or JSON: " + problem);
    }
    return new ConfigException(
        origin + " is not plain YAML or JSON text, or is over 3 MB or 500 levels deep.");
  }

  private static int lineOf(YAMLParser parser) {
    return parser.currentTokenLocation().getLineNr();
  }

  private static String child(String path, String key) {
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

package dev.sluice.config;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLParser;

/**
 * Reads a configuration file's text into a tree, with its variables filled in, and tells the
 * document each key's line.
 */
record ConfigParser(ConfigDocument document, Map<String, String> environment) {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final Pattern JSON_START = Pattern.compile("\\uFEFF?\\s*\\{");
  private static final Set<String> NULLS = Set.of("~", "Null", "NULL");

  /** Lays the file's values over those that the root has. */
  void read(ConfigText source, ObjectNode root) {
    try (var parser =
        (YAMLParser) ConfigDocument.YAML.createParser(withoutJsonTabs(source.text()))) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new ConfigException(
            source.origin() + " must hold keys such as replication and storage.");
      }
      readMapping(parser, "", root);
      if (parser.nextToken() != null && parser.currentToken().isStructStart()) {
        throw new ConfigException(
            document.at(lineOf(parser)) + "a second YAML document begins. Remove it.");
      }
    } catch (JacksonException e) {
      throw malformed(e, source.origin());
    }
  }

  /** JSON is YAML but for its tabs, which it only has between tokens. */
  private static String withoutJsonTabs(String text) {
    return JSON_START.matcher(text).lookingAt() ? text.replace('\t', ' ') : text;
  }

  private ObjectNode readMapping(YAMLParser parser, String path, ObjectNode into) {
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      String keyPath = ConfigDocument.child(path, key);
      Integer earlier = document.place(keyPath, lineOf(parser));
      if (earlier != null) {
        throw document.error(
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
    ArrayNode list = NODES.arrayNode();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      String itemPath = path + "[" + list.size() + "]";
      document.place(itemPath, lineOf(parser));
      JsonNode item = readValue(parser, itemPath, NODES.missingNode());
      if (item == null) {
        throw document.error(itemPath, "is empty. Give it a value or remove it.");
      }
      list.add(item);
    }
    return list;
  }

  private @Nullable JsonNode readValue(YAMLParser parser, String path, JsonNode defaults) {
    if (parser.isCurrentAlias()) {
      throw document.error(
          path, "is a YAML alias. Write the value out, in quotes if it starts with *.");
    }
    String tag = parser.getTypeId();
    if ("env".equals(tag) && parser.currentToken().isScalarValue()) {
      return NODES.stringNode(variable(path, parser.getString()));
    }
    if (tag != null && !tag.startsWith("tag:yaml.org,")) {
      throw document.error(
          path, "has a tag other than !env NAME. Quote a value that starts with !.");
    }
    return switch (parser.currentToken()) {
      case START_OBJECT ->
          readMapping(parser, path, defaults instanceof ObjectNode d ? d : NODES.objectNode());
      case START_ARRAY -> readList(parser, path);
      case VALUE_NULL -> null;
      default -> isNull(parser) ? null : NODES.stringNode(parser.getString());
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
      throw document.error(
          path, "reads the variable %s, whose name must start with PS_.".formatted(name));
    }
    String value = environment.get(name);
    if (value == null) {
      throw document.error(path, "reads the variable %s, which is not set.".formatted(name));
    }
    String type = parts.length == 1 ? "string" : parts[1];
    String converted =
        switch (type) {
          case "string" -> value;
          case "number" -> asNumber(value);
          case "boolean" -> value.matches("(?i)true|false") ? value.toLowerCase(Locale.ROOT) : null;
          default ->
              throw document.error(
                  path, "asks for ::%s. Use ::number or ::boolean.".formatted(type));
        };
    if (converted == null) {
      throw document.error(path, "reads the variable %s, which is not a %s.".formatted(name, type));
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

  private ConfigException malformed(JacksonException e, String origin) {
    if (e.getCause() instanceof MarkedYamlEngineException yaml) {
      Integer line = yaml.getProblemMark().map(Mark::getLine).map(n -> n + 1).orElse(null);
      // What follows "found" may be part of a secret.
      String problem = yaml.getProblem().replaceFirst("(?s),? but found.*", "");
      return new ConfigException(document.at(line) + "this is not valid YAML or JSON: " + problem);
    }
    return new ConfigException(
        origin + " is not plain YAML or JSON text, or is over 3 MB or 500 levels deep.");
  }

  private static int lineOf(YAMLParser parser) {
    return parser.currentTokenLocation().getLineNr();
  }
}

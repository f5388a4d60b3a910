package dev.sluice;

import dev.sluice.config.ConfigException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reads an option whose value is JSON. */
final class JsonOption {
  private JsonOption() {}

  static ObjectNode object(String option, String json) {
    try {
      if (JsonMapper.shared().readTree(json) instanceof ObjectNode object) {
        return object;
      }
    } catch (JacksonException _) {
      // Reported below.
    }
    throw new ConfigException(option + " must be a JSON object, such as '{\"org\":\"a\"}'.");
  }
}

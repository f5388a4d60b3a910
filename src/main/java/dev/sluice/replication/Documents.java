package dev.sluice.replication;

import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** The names and the JSON form of replication's bookkeeping in the store. */
final class Documents {
  static final String REGISTRY = "registry";
  static final String SURVEYED = "surveyed";
  static final String SOURCE = "source";
  static final String LAYOUTS = "layout/";
  static final String TABLES = "table/";
  static final String SHAPES = "shape/";
  static final String SHAPE_TABLES = "shape-table/";
  static final String GARBAGE = "garbage/";

  private static final JsonMapper JSON =
      JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build();

  private Documents() {}

  static String write(Record document) {
    return JSON.writeValueAsString(document);
  }

  static <T extends Record> T read(String text, Class<T> type) {
    return JSON.readValue(text, type);
  }
}

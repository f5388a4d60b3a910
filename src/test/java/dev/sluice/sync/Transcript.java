package dev.sluice.sync;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** The lines that a client has received. */
final class Transcript implements Consumer<JsonNode> {
  private final List<JsonNode> lines = new CopyOnWriteArrayList<>();

  @Override
  public void accept(JsonNode line) {
    lines.add(line);
  }

  List<String> kinds() {
    return lines.stream().map(line -> line.propertyNames().iterator().next()).toList();
  }

  /** What each line of this kind says. */
  List<JsonNode> all(String kind) {
    return lines.stream().filter(line -> line.has(kind)).map(line -> line.get(kind)).toList();
  }

  void clear() {
    lines.clear();
  }

  @Override
  public String toString() {
    return lines.toString();
  }
}

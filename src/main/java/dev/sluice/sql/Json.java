package dev.sluice.sql;

import dev.sluice.sql.Value.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A JSON document as SQL sees it: integers are exact, and an object may repeat a name. */
public sealed interface Json {
  /** A string, a number or null. */
  record Scalar(Value value) implements Json {}

  record Bool(boolean value) implements Json {}

  record Array(List<Json> items) implements Json {}

  record Members(List<String> names, List<Json> values) implements Json {
    /** The first member of that name. */
    public @Nullable Json get(String name) {
      int index = names.indexOf(name);
      return index < 0 ? null : values.get(index);
    }
  }

  /** A row of {@code json_each}. */
  record Entry(Value key, Value value) {}

  /**
   * Parses strict JSON.
   *
   * @throws EvaluationException if the text is malformed
   */
  static Json parse(Text text) {
    return JsonReader.read(text);
  }

  /** The rows of {@code json_each(document)}. */
  static List<Entry> each(Value document) {
    return JsonFunctions.each(document);
  }

  /** What {@code ->>} gives: booleans are 1 and 0, and containers are JSON text. */
  default Value toValue() {
    if (this instanceof Scalar scalar) {
      return scalar.value();
    }
    return this instanceof Bool bool ? Casts.of(bool.value()) : toText();
  }

  /** The document written afresh, without whitespace. */
  default Text toText() {
    var out = new JsonWriter(64);
    write(this, out);
    return new Text(out.buffer(), 0, out.size());
  }

  private static void write(Json json, JsonWriter out) {
    switch (json) {
      case Scalar(Value value) -> out.value(value);
      case Bool(boolean value) -> out.raw(Text.of(Boolean.toString(value)).utf8());
      case Array(List<Json> items) -> {
        out.raw('[');
        for (int i = 0; i < items.size(); i++) {
          write(items.get(i), i > 0 ? out.raw(',') : out);
        }
        out.raw(']');
      }
      case Members(List<String> names, List<Json> values) -> {
        out.raw('{');
        for (int i = 0; i < names.size(); i++) {
          write(values.get(i), (i > 0 ? out.raw(',') : out).string(names.get(i)).raw(':'));
        }
        out.raw('}');
      }
    }
  }
}

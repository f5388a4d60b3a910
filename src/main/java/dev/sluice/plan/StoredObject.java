package dev.sluice.plan;

import dev.sluice.sql.Json;
import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A JSON object of a stored plan, built or read field by field. */
record StoredObject(Json.Members json) {
  StoredObject() {
    this(new Json.Members(new ArrayList<>(), new ArrayList<>()));
  }

  static StoredObject of(Json json) {
    if (json instanceof Json.Members members) {
      return new StoredObject(members);
    }
    throw damaged("an object");
  }

  static IllegalArgumentException damaged(String expected) {
    return new IllegalArgumentException(
        "The stored plan is damaged: expected " + expected + ". Deploy the sync config again.");
  }

  StoredObject put(String name, Json value) {
    json.names().add(name);
    json.values().add(value);
    return this;
  }

  StoredObject put(String name, StoredObject value) {
    return put(name, value.json);
  }

  StoredObject put(String name, String value) {
    return put(name, new Json.Scalar(Value.Text.of(value)));
  }

  StoredObject put(String name, int value) {
    return put(name, new Json.Scalar(new Value.Int(value)));
  }

  StoredObject put(String name, boolean value) {
    return put(name, new Json.Bool(value));
  }

  <T> StoredObject putObjects(String name, List<T> items, Function<T, StoredObject> writer) {
    var written = new ArrayList<Json>();
    for (T item : items) {
      written.add(writer.apply(item).json);
    }
    return put(name, new Json.Array(written));
  }

  StoredObject putIntegers(String name, List<Integer> items) {
    var written = new ArrayList<Json>();
    for (int item : items) {
      written.add(new Json.Scalar(new Value.Int(item)));
    }
    return put(name, new Json.Array(written));
  }

  boolean has(String name) {
    return json.get(name) != null;
  }

  StoredObject object(String name) {
    if (json.get(name) instanceof Json.Members members) {
      return new StoredObject(members);
    }
    throw damaged("the object " + name);
  }

  String text(String name) {
    if (json.get(name) instanceof Json.Scalar scalar && scalar.value() instanceof Value.Text text) {
      return text.toString();
    }
    throw damaged("the string " + name);
  }

  int integer(String name) {
    return toInteger(json.get(name), name);
  }

  boolean flag(String name) {
    if (json.get(name) instanceof Json.Bool bool) {
      return bool.value();
    }
    throw damaged("the boolean " + name);
  }

  <T> List<T> objects(String name, Function<StoredObject, T> reader) {
    var read = new ArrayList<T>();
    for (Json item : array(name)) {
      read.add(reader.apply(of(item)));
    }
    return read;
  }

  List<Integer> integers(String name) {
    var read = new ArrayList<Integer>();
    for (Json item : array(name)) {
      read.add(toInteger(item, name));
    }
    return read;
  }

  private List<Json> array(String name) {
    if (json.get(name) instanceof Json.Array array) {
      return array.items();
    }
    throw damaged("the array " + name);
  }

  private static int toInteger(@Nullable Json json, String name) {
    if (json instanceof Json.Scalar scalar && scalar.value() instanceof Value.Int integer) {
      return Math.toIntExact(integer.value());
    }
    throw damaged("an integer in " + name);
  }
}

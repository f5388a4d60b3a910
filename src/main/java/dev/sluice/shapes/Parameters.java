package dev.sluice.shapes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.replication.ShapeException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.util.MultiMap;
import org.eclipse.jetty.util.UrlEncoded;
import org.jspecify.annotations.Nullable;

/**
 * The query string of a request. A body never adds to it, because a proxy fixes the shape there.
 */
final class Parameters {
  private static final Pattern NUMBERED = Pattern.compile("params\\[(.*)]", Pattern.DOTALL);

  private final MultiMap<String> values = new MultiMap<>();

  Parameters(@Nullable String query) {
    try {
      if (query != null) {
        UrlEncoded.decodeUtf8To(query, 0, query.length(), values);
      }
    } catch (IllegalArgumentException _) {
      throw new ShapeException("query", "The query string is not percent-encoded UTF-8.");
    }
  }

  /** Two different values are refused, or a proxy might check one while the other counts. */
  @Nullable String get(String name) {
    List<String> given = values.get(name);
    if (given != null && Set.copyOf(given).size() > 1) {
      throw new ShapeException(name, "It is given more than once.");
    }
    return given == null ? null : given.getFirst();
  }

  /** Null if it is missing or blank. */
  @Nullable String optional(String name) {
    String value = get(name);
    return value == null || value.isBlank() ? null : value;
  }

  String required(String name) {
    String value = optional(name);
    if (value == null) {
      throw new ShapeException(name, "It is required.");
    }
    return value;
  }

  boolean isOn(String name) {
    String value = get(name);
    return value != null && !value.equals("false");
  }

  /** Whether it has the second value. The first is its default. */
  boolean choice(String name, String usual, String other) {
    String value = requireNonNullElse(optional(name), usual);
    if (!value.equals(usual) && !value.equals(other)) {
      throw new ShapeException(name, "It must be %s or %s.".formatted(usual, other));
    }
    return value.equals(other);
  }

  /** The values for a where clause's $1, $2 and so on. */
  Map<Integer, String> placeholders() {
    Map<String, String> given = new HashMap<>();
    for (String name : values.keySet()) {
      Matcher numbered = name.startsWith("params") ? NUMBERED.matcher(name) : null;
      if (numbered != null && numbered.matches()) {
        given.put(numbered.group(1), requireNonNull(get(name)));
      }
    }
    return numbered("params", given);
  }

  static Map<Integer, String> numbered(String parameter, Map<String, String> given) {
    Map<Integer, String> numbered = new HashMap<>();
    for (int number = 1; number <= given.size(); number++) {
      String value = given.get(Integer.toString(number));
      if (value == null) {
        throw new ShapeException(parameter, "The keys must run from 1 without a gap.");
      }
      numbered.put(number, value);
    }
    return numbered;
  }
}

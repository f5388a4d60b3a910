package dev.sluice.sql;

import org.jspecify.annotations.Nullable;

/** Follows a path such as {@code $.a[0]."b.c"}, a bare member name or an index into a document. */
final class JsonPath {
  private static final int MAX_INDEX_DIGITS = 18;

  private JsonPath() {}

  /**
   * Returns what the path leads to, if anything.
   *
   * @param splitBare whether {@code a.b} is two steps rather than one name
   */
  static @Nullable Json find(Json document, Value path, boolean splitBare) {
    if (path instanceof Value.Int index && document instanceof Json.Array) {
      return item(document, Math.abs(index.value()), index.value() < 0);
    }
    String text = Casts.toText(path).toString();
    if (isRooted(text)) {
      return follow(document, text);
    }
    Json found = document;
    int start = 0;
    for (int dot = splitBare ? text.indexOf('.') : -1; dot >= 0; dot = text.indexOf('.', start)) {
      found = member(found, text.substring(start, dot));
      start = dot + 1;
    }
    return member(found, text.substring(start));
  }

  static boolean isRooted(String path) {
    return path.equals("$") || path.startsWith("$.") || path.startsWith("$[");
  }

  private static @Nullable Json follow(Json document, String path) {
    Json found = document;
    int at = 1;
    while (at < path.length()) {
      int end;
      if (path.startsWith(".\"", at)) {
        end = after('"', path, at + 2);
        found = member(found, path.substring(at + 2, end - 1));
      } else if (path.charAt(at) == '.') {
        end = at + 1;
        while (end < path.length() && path.charAt(end) != '.' && path.charAt(end) != '[') {
          end++;
        }
        found = member(found, path.substring(at + 1, end));
      } else {
        end = after(']', path, at);
        boolean fromEnd = path.startsWith("[#-", at);
        String digits = path.substring(Math.min(end - 1, at + (fromEnd ? 3 : 1)), end - 1);
        if (path.charAt(at) != '[' || !isIndex(digits)) {
          throw malformed();
        }
        found = item(found, Long.parseLong(digits), fromEnd);
      }
      at = end;
    }
    return found;
  }

  private static int after(char closer, String path, int from) {
    int index = path.indexOf(closer, from);
    if (index < 0) {
      throw malformed();
    }
    return index + 1;
  }

  /** Unlike in SQLite, a name made of digits indexes an array. */
  private static @Nullable Json member(@Nullable Json parent, String name) {
    if (parent instanceof Json.Members members) {
      return members.get(name);
    }
    return isIndex(name) ? item(parent, Long.parseLong(name), false) : null;
  }

  private static @Nullable Json item(@Nullable Json parent, long count, boolean fromEnd) {
    if (!(parent instanceof Json.Array array)) {
      return null;
    }
    long index = fromEnd ? array.items().size() - count : count;
    return index >= 0 && index < array.items().size() ? array.items().get((int) index) : null;
  }

  private static boolean isIndex(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return !text.isEmpty() && text.length() <= MAX_INDEX_DIGITS;
  }

  private static EvaluationException malformed() {
    return new EvaluationException("A JSON path is malformed. Write it like $.a[0].b.");
  }
}

package dev.sluice.sql;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Says why SQL that a database would take has no place in a sync config. */
final class UnsupportedSql {
  private UnsupportedSql() {}

  static @Nullable String explain(Token token) {
    if (!token.is(token.value())) {
      return null;
    }
    String word = token.value().toUpperCase(Locale.ROOT);
    String reason =
        switch (token.value()) {
          case "group", "having", "order", "limit", "offset", "fetch", "window", "over" ->
              "each row is synced by itself. Sort, group and limit in the client's query. If this is a name, put it in double quotes.";
          case "union", "intersect", "except" -> "write one query for each SELECT.";
          case "for" -> "the query never runs in the source database. Remove the clause.";
          case "with" -> "name the subquery under the config's `with` key, in edition 3.";
          case "left", "right", "full", "outer", "natural", "using" ->
              "a join can only filter. Write JOIN ... ON.";
          case "like", "ilike", "similar", "glob", "regexp", "~" ->
              "databases disagree on how patterns match. Use substring(), instr() and lower().";
          case "current_date", "current_time", "current_timestamp", "localtime", "localtimestamp" ->
              "a row is judged only when it changes. Filter on a column that a job keeps current.";
          case "any", "some", "all" -> "use IN.";
          case "$", "?" -> "read a parameter with a function, such as auth.parameter('name').";
          case "[" -> "arrays arrive as JSON, so read an element with ->> and an index from 0.";
          case "&", "|", "<<", ">>", "^" -> "use arithmetic, or compute the value in a column.";
          default -> null;
        };
    return reason == null ? null : "`" + word + "` is not supported here: " + reason;
  }
}

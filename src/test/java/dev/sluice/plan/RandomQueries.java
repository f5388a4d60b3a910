package dev.sluice.plan;

import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Generates edition 3 queries over tables that all have the same columns. Request data and
 * membership in arrays are written as macros, which become either Sluice's SQL or SQLite's.
 */
final class RandomQueries {
  static final List<String> TABLES = List.of("t", "u", "v");
  static final List<String> COLUMNS = List.of("id", "a", "b", "tags");

  private static final List<Value> VALUES = Dice.values(null, 1, 1, 2, 2.0, 3, "1", "x");
  private static final List<Value> ARRAYS =
      Dice.values(null, "[]", "[1]", "[1,2,1]", "[2.0,\"x\"]", "[3,null,\"1\"]");

  private final Dice dice;
  private final String namedSubquery;
  private int aliases;

  RandomQueries(Dice dice) {
    this.dice = dice;
    namedSubquery =
        "SELECT w.a AS a, w.b AS b, w.tags AS tags FROM u w WHERE " + condition(List.of("w"), 0);
  }

  List<Map<String, Value>> rows() {
    var rows = new ArrayList<Map<String, Value>>();
    for (int id = dice.oneIn(12) ? 0 : 6; id > 0; id--) {
      var row = new LinkedHashMap<String, Value>();
      row.put("id", new Value.Int(id));
      row.put("a", dice.pick(VALUES));
      row.put("b", dice.pick(VALUES));
      row.put("tags", dice.pick(ARRAYS));
      rows.add(row);
    }
    return rows;
  }

  String claims() {
    return "{\"p\":%s,\"q\":%s,\"list\":%s}"
        .formatted(
            dice.pick("1", "2", "\"x\"", "null"),
            dice.pick("1", "2.0", "3"),
            dice.pick("[1,2]", "[]", "[\"x\",3,null]", "null"));
  }

  /** Selects the id of table t. */
  String query() {
    var scope = new ArrayList<>(List.of("t"));
    var from = new ArrayList<>(List.of("t"));
    for (int i = dice.below(3); i > 0; i--) {
      from.add(dice.below(from.size() + 1), source(scope));
    }
    return "SELECT t.id FROM %s WHERE %s".formatted(String.join(", ", from), condition(scope, 2));
  }

  private String source(List<String> scope) {
    String alias = "s" + aliases++;
    scope.add(alias);
    return dice.pick("t", "u", "v", "named", "(" + namedSubquery + ")") + " " + alias;
  }

  private String condition(List<String> scope, int depth) {
    return switch (dice.below(depth == 0 ? 8 : 17)) {
      case 0, 1 -> column(scope) + " = " + column(scope);
      case 2 -> column(scope) + " = " + claim();
      case 3 -> column(scope) + dice.pick(" != 2", " > 1", " IS NULL", " IN (1, 'x')");
      case 4 -> claim() + dice.pick(" = 1", " != 3", " = " + claim());
      case 5 -> dice.pick(column(scope), claim()) + " IN {" + array(scope) + "}";
      case 6 -> "{" + array(scope) + "} && {" + array(scope) + "}";
      case 7 ->
          "NOT ("
              + column(scope)
              + " != "
              + claim()
              + dice.pick(")", " AND " + column(scope) + " > 1)");
      case 8, 9, 10 ->
          "(" + condition(scope, depth - 1) + " AND " + condition(scope, depth - 1) + ")";
      case 11, 12 -> "(" + condition(scope, depth - 1) + " OR " + condition(scope, depth - 1) + ")";
      case 13 ->
          "%s IN (SELECT e.%s FROM json_each(%s) e WHERE e.value != 3)"
              .formatted(column(scope), dice.pick("key", "value"), array(scope));
      default ->
          dice.pick(column(scope), column(scope), claim()) + " IN (" + subquery(scope, depth) + ")";
    };
  }

  private String subquery(List<String> outer, int depth) {
    var own = new ArrayList<String>();
    String from = source(own) + (dice.oneIn(4) ? ", " + source(own) : "");
    String selected = column(own);
    if (dice.oneIn(2)) {
      own.addAll(outer);
    }
    return "SELECT %s FROM %s WHERE %s".formatted(selected, from, condition(own, depth - 1));
  }

  private String column(List<String> scope) {
    String column = dice.pick(scope) + dice.pick(".a", ".b");
    return dice.oneIn(6) ? "ifnull(" + column + ", 1)" : column;
  }

  private String claim() {
    return dice.pick("@p", "@q");
  }

  private String array(List<String> scope) {
    return dice.oneIn(2) ? "@list" : dice.pick(scope) + ".tags";
  }

  String config(List<String> queries) {
    return forSluice(
        Plans.stream(queries.toArray(String[]::new)) + "with:\n  named: " + namedSubquery + "\n");
  }

  private static String forSluice(String text) {
    return text.replaceAll("\\{([@\\w.]+)}", "$1").replaceAll("@(\\w+)", "auth.parameter('$1')");
  }

  String forSqlite(String query, String claims) {
    return ("WITH named AS (" + namedSubquery + ") " + query)
        .replaceAll(
            "\\{([@\\w.]+)} && \\{([@\\w.]+)}",
            "EXISTS (SELECT 1 FROM json_each($1) l, json_each($2) r WHERE l.value = r.value)")
        .replaceAll("\\{([@\\w.]+)}", "(SELECT value FROM json_each($1))")
        .replaceAll("@(\\w+)", "('" + claims + "' ->> '$1')");
  }
}

package dev.sluice.oracle;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A shape's definition. No columns stand for all. */
record Shape(Table table, String where, List<String> columns, boolean isFullReplica) {
  Question rows() {
    return new Question(table.name(), "home = '%s' AND (%s)".formatted(table.schema(), where));
  }

  Map<String, String> parameters() {
    var all = new TreeMap<String, String>();
    all.put("table", table.qualifiedName());
    all.put("where", where);
    all.put("replica", isFullReplica ? "full" : "default");
    if (!columns.isEmpty()) {
      all.put("columns", String.join(",", columns));
    }
    return all;
  }
}

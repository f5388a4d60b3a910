package dev.sluice.oracle;

import dev.sluice.testing.ShapeClient;
import java.util.List;

/** A shape's definition. No columns stand for all. */
record Shape(Table table, String where, List<String> columns, boolean isFullReplica) {
  Question rows() {
    return new Question(table.name(), "home = '%s' AND (%s)".formatted(table.schema(), where));
  }

  ShapeClient at(String url) {
    return new ShapeClient(
        url,
        "table",
        table.qualifiedName(),
        "where",
        where,
        "replica",
        isFullReplica ? "full" : "default",
        "columns",
        columns.isEmpty() ? null : String.join(",", columns));
  }
}

package dev.sluice.oracle;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** A query of a sync config: the rows that pass a filter, for anyone in one of its audiences. */
record Query(String table, String filter, List<Audience> audiences) {
  /**
   * @param column the one column of the row that the condition reads
   * @param parameters the same as a bucket definition's parameter query, or null if there is none
   */
  record Audience(String column, String condition, String parameters) {
    /** Which values of the column let a row through to this user. */
    Question valuesFor(User user) {
      return new Question(Question.PROBES, user.fillIn(condition));
    }
  }

  String where() {
    return audiences.stream()
        .map(audience -> "(" + audience.condition() + ")")
        .collect(joining(" OR ", "(" + filter + ") AND (", ")"));
  }

  Question rowsFor(User user) {
    return new Question(table, user.fillIn(where()));
  }

  String asStream(String columns) {
    String from = table.equals(Table.ORDERS) ? "\"tenant_%\"." + table : table;
    return "SELECT %s FROM %s WHERE %s".formatted(columns, from, where());
  }

  boolean fitsBucketDefinition() {
    return audiences.size() == 1 && audiences.getFirst().parameters() != null;
  }

  String asBucketDefinition(String columns) {
    Audience audience = audiences.getFirst();
    return "parameters: %s, data: [%s]"
        .formatted(
            SyncConfig.quote(audience.parameters()),
            SyncConfig.quote(
                "SELECT %s FROM %s WHERE %s = bucket.wanted AND (%s)"
                    .formatted(columns, table, audience.column(), filter)));
  }
}

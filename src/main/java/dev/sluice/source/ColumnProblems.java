package dev.sluice.source;

import dev.sluice.plan.MissingColumn;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Compares the columns that a plan names with those that the source sends. */
public final class ColumnProblems {
  private ColumnProblems() {}

  public static List<Problem> of(SyncPlan plan, List<SourceTable> tables) {
    return MissingColumn.find(plan, columns(tables)).stream()
        .map(column ->
            new Problem(column.inCondition(), column.cause() + " " + column.consequence()))
        .toList();
  }

  public static Map<TableName, List<String>> columns(List<SourceTable> tables) {
    Map<TableName, List<String>> columns = new HashMap<>();
    tables.forEach(table -> columns.put(table.name(), table.shape().columnNames()));
    return columns;
  }
}

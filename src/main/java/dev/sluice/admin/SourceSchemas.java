package dev.sluice.admin;

import dev.sluice.plan.TableName;
import dev.sluice.plan.compiler.ColumnType;
import dev.sluice.plan.compiler.SourceSchema;
import dev.sluice.source.ColumnProblems;
import dev.sluice.source.Source;
import dev.sluice.source.SourceTable;
import dev.sluice.source.TableTypes;
import dev.sluice.sql.postgres.TypedColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Describes the source to the compiler. */
final class SourceSchemas {
  private SourceSchemas() {}

  /**
   * Asks the source for the tables' types.
   *
   * @param tables those that the config reads
   * @param allNames of the source's tables, for suggestions
   */
  static SourceSchema of(
      List<SourceTable> tables, List<TableName> allNames, Source source, boolean isStrict) {
    Map<TableName, List<String>> columns = ColumnProblems.columns(tables);
    allNames.forEach(name -> columns.putIfAbsent(name, List.of()));
    Map<Long, TableTypes> found = source.types(tables.stream().map(SourceTable::shape).toList());
    Map<TableName, Map<String, ColumnType>> types = new HashMap<>();
    for (SourceTable table : tables) {
      TableTypes ofTable = found.get(table.shape().sourceId());
      if (ofTable != null) {
        types.put(table.name(), byColumn(ofTable));
      }
    }
    return new SourceSchema(columns, types, isStrict);
  }

  private static Map<String, ColumnType> byColumn(TableTypes table) {
    Map<String, ColumnType> types = new HashMap<>();
    for (TypedColumn column : table.columns()) {
      types.put(
          column.name(),
          new ColumnType(
              column.type() + (column.isArray() ? "[]" : ""), table.labels().get(column.name())));
    }
    return types;
  }
}

package dev.sluice.source;

import dev.sluice.plan.TableName;
import dev.sluice.plan.run.TableColumns;
import java.util.List;

/**
 * The layout of a table's rows. The catalog and the stream give equal shapes for an unchanged
 * table.
 *
 * @param sourceId the source's own id for the table, which outlives a rename
 * @param columns the replicated columns, in source order
 * @param identityColumns the columns by which the stream names an old row
 */
public record TableShape(
    long sourceId, TableName name, List<Column> columns, List<String> identityColumns) {
  /** A column, with the source's id for its type. */
  public record Column(String name, long typeId) {}

  /** What a projection has to be fitted to before it runs on rows of this shape. */
  public TableColumns columnsIn(Source source) {
    return new TableColumns(
        columnNames(),
        name ->
            columns.stream()
                .anyMatch(column -> column.name().equals(name) && source.isNumeric(column)));
  }

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }
}

package dev.sluice.replication;

import dev.sluice.sql.Expr;
import dev.sluice.sql.postgres.WhereClause;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A shape in the writer: its clause bound to its table, and how far its snapshot has come. */
final class Shape {
  final ShapeDefinition definition;
  final String handle;
  final int id;
  final int fillId;
  final ShapeTable table;
  final StoreKey log;
  final Expr filter;
  final BitSet filterColumns = new BitSet();
  final BitSet columns;
  final List<Long> pageEnds;

  /** The read that is filling it, or null once it is ready. */
  @Nullable ShapeFill fill;

  long openPageBytes;

  /** Throws a {@link ShapeException} if the definition does not fit the table. */
  Shape(StoredShape stored, ShapeTable table) {
    this.table = table;
    definition = stored.definition();
    handle = stored.handle();
    id = stored.id();
    fillId = stored.fill();
    log = stored.logKey();
    pageEnds = new ArrayList<>(stored.pageEnds());
    columns = table.schema.columnsOf(definition);
    filter =
        ShapeException.blaming(
                "where",
                () -> WhereClause.compile(definition.where(), Map.of(), table.schema.columns()))
            .filter()
            .replaceLeaves(this::bind);
  }

  private Expr bind(Expr leaf) {
    if (!(leaf instanceof Expr.Column column)) {
      return leaf;
    }
    int position = table.columnNames.indexOf(column.name());
    filterColumns.set(position);
    return new Expr.Slot(position);
  }

  String name() {
    return StoredShape.nameIn(handle);
  }

  StoredShape stored() {
    return new StoredShape(
        handle, definition, id, table.table.id, fillId, List.copyOf(pageEnds), null, true);
  }
}

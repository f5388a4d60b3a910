package dev.sluice.replication;

import dev.sluice.source.SourceRow;
import dev.sluice.source.TableShape;
import dev.sluice.store.StoreKey;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A tracked table's rows, of one layout, as the writer or a read sees them. For one thread. */
abstract sealed class FollowedTable permits BoundTable, ShapeTable {
  static final int MAX_ROW_BYTES = 15 << 20;

  final TrackedTable table;
  final TableShape shape;
  final BitSet usedColumns = new BitSet();

  FollowedTable(TrackedTable table, TableShape shape) {
    this.table = table;
    this.shape = shape;
  }

  /** The key of the row's state. */
  abstract StoreKey keyOf(SourceRow row);

  /** Whether the values present decide what becomes of the row. */
  abstract boolean canEvaluate(SourceRow row);

  /** Whether a key that no row has may still have state that matters. */
  abstract boolean hasStateForFreeKeys();

  /** Whether an update can arrive without the values that it left alone. */
  final boolean mayOmitValues() {
    int identifying = shape.identityColumns().size();
    return !table.isKeyless() && identifying > 0 && identifying < shape.columns().size();
  }

  final boolean omitsUsedValue(SourceRow row) {
    return row.hasOmitted() && omitted(row).intersects(usedColumns);
  }

  /** The columns that a read must return, or null for all. */
  final @Nullable Set<String> neededColumns() {
    if (table.isKeyless()) {
      return null;
    }
    Set<String> names = new HashSet<>(table.key);
    usedColumns.stream().forEach(column -> names.add(shape.columns().get(column).name()));
    return names;
  }

  static BitSet omitted(SourceRow row) {
    var omitted = new BitSet();
    for (int column = 0; column < row.columnCount(); column++) {
      omitted.set(column, row.length(column) == SourceRow.OMITTED);
    }
    return omitted;
  }
}

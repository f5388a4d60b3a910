package dev.sluice.source;

import java.util.List;
import java.util.Set;

/**
 * Traces in the catalog of statements that change a table's values and nothing else. Harmless
 * statements leave some of them too, so unequal imprints do not mean that values have changed.
 *
 * @param file changes when the table is rewritten, for any reason
 * @param columns changes when a column is altered in any way
 * @param labels one entry for each label of the enums in its columns, replaced by a rename
 */
public record Imprint(String file, String columns, List<String> labels) {
  /** False after an ALTER COLUMN that rewrote the table, and after a label was renamed. */
  public boolean keepsValuesOf(Imprint earlier) {
    return (file.equals(earlier.file) || columns.equals(earlier.columns))
        && Set.copyOf(labels).containsAll(earlier.labels);
  }
}

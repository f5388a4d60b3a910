package dev.sluice.source;

import java.util.BitSet;
import java.util.Collections;
import java.util.List;

/**
 * Traces in the catalog of statements that change a table's rows without the stream telling.
 *
 * @param revision an entry for each column, with commas between, that changes with its definition.
 *     An entry for each partition follows, each after a slash.
 * @param continuity changes when the stream may have left the table out for a while
 * @param witnesses each is replaced by every rewrite that changes rows, and by some harmless ones.
 *     So one that is left vouches for the rows.
 */
public record Imprint(String revision, String continuity, List<String> witnesses) {
  /** Whether the stream has surely told of every change to the rows since then. */
  public boolean keepsValuesOf(Imprint earlier) {
    return revision.equals(earlier.revision) && continues(earlier);
  }

  /** The same, except that there are further columns. */
  public boolean addsColumnsTo(Imprint earlier) {
    return revision.startsWith(earlier.revision + ",") && continues(earlier);
  }

  /** Whether no row has since left or been rewritten unseen, whatever became of the columns. */
  public boolean keepsRowsOf(Imprint earlier) {
    return continues(earlier) && partitions().containsAll(earlier.partitions());
  }

  /** A text for each of these columns, which changes with its name, its type or its definition. */
  public List<String> definitionsOf(TableShape shape, BitSet columns) {
    String[] entries = revision.split("/", -1)[0].split(",", -1);
    return columns.stream().mapToObj(i -> shape.columns().get(i) + entries[i]).toList();
  }

  private List<String> partitions() {
    List<String> parts = List.of(revision.split("/", -1));
    return parts.subList(1, parts.size());
  }

  private boolean continues(Imprint earlier) {
    return continuity.equals(earlier.continuity)
        && !Collections.disjoint(witnesses, earlier.witnesses);
  }
}

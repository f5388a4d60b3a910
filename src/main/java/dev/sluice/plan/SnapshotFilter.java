package dev.sluice.plan;

/**
 * Says which of a table's existing rows a snapshot reads.
 *
 * @param pattern as written: {@code name} for every schema, or {@code schema.name}
 * @param sql one expression in the source's own SQL. It may end in a {@code --} comment, so a line
 *     break must follow it.
 */
public record SnapshotFilter(String pattern, String sql) {
  /** The tables that the pattern names. */
  public TablePattern tables() {
    int dot = pattern.indexOf('.');
    return new TablePattern(dot < 0 ? "%" : pattern.substring(0, dot), pattern.substring(dot + 1));
  }
}

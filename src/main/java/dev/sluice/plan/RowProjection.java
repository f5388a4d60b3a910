package dev.sluice.plan;

import dev.sluice.sql.Expr;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of one source row, seen alone. It is in canonical form and names nothing else in its
 * plan, so equal projections of different plans can share stored data.
 *
 * @param keys the key of the bucket or lookup entry, for each match of the selection
 */
public record RowProjection(
    TablePattern table, ValueFormat format, Selection selection, List<Expr> keys, Payload payload) {
  public RowProjection {
    keys = List.copyOf(keys);
  }

  /** What is filed under a key. */
  public sealed interface Payload {}

  /**
   * A row for clients.
   *
   * @param table the name that clients see, or null for the name of the table that matched
   * @param legacy whether {@code *} and repeated names follow the rules from before edition 3
   */
  public record ClientRow(@Nullable String table, List<Field> fields, boolean legacy, Rank rank)
      implements Payload {
    public ClientRow {
      fields = List.copyOf(fields);
    }

    public ClientRow(@Nullable String table, List<Field> fields, boolean legacy) {
      this(table, fields, legacy, Rank.LOWEST);
    }
  }

  /**
   * Where several queries give a device different versions of one row, it shows that of the highest
   * level.
   *
   * @param byId whether a lower level may make the same client row from another source row, so that
   *     only its table and id tell
   */
  public record Rank(int level, boolean byId) {
    public static final Rank LOWEST = new Rank(0, false);
  }

  /** A tuple for queriers. */
  public record LookupValues(List<Expr> values) implements Payload {
    public LookupValues {
      values = List.copyOf(values);
    }
  }

  /** An item of a select list. A later item replaces the value of an earlier one of its name. */
  public sealed interface Field {}

  public record AllColumns() implements Field {}

  public record NamedField(String name, Expr value) implements Field {}

  public Rank rank() {
    return payload instanceof ClientRow row ? row.rank() : Rank.LOWEST;
  }

  /** The name that clients see for a matching table of this name. */
  public String clientTable(String sourceName) {
    return payload instanceof ClientRow row && row.table() != null ? row.table() : sourceName;
  }

  /** The names that clients see for its tables. It has no schema. */
  public TablePattern clientTables() {
    return new TablePattern("", clientTable(table.name()));
  }

  public boolean mayFill(String clientTable) {
    return clientTables().matches(new TableName("", clientTable));
  }

  /** The first of these whose pattern matches the table. */
  public static Optional<RowProjection> firstFor(List<RowProjection> projections, TableName table) {
    return projections.stream().filter(projection -> projection.table().matches(table)).findFirst();
  }
}

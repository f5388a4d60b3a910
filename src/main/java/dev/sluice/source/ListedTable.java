package dev.sluice.source;

import dev.sluice.plan.TableName;
import java.util.List;

/** A table with its columns' types, whether or not it is replicated. */
public record ListedTable(TableName name, List<Column> columns) {
  /**
   * A column.
   *
   * @param type as it would be declared, such as {@code character varying(20)}
   * @param typeName the type's name in the catalog, such as {@code varchar}
   */
  public record Column(String name, String type, String typeName, SyncedAs syncedAs) {}

  /** The kind of value that queries and clients get. */
  public enum SyncedAs {
    BLOB,
    TEXT,
    INTEGER,
    REAL
  }
}

package dev.sluice.replication;

import dev.sluice.plan.TableName;
import dev.sluice.sql.Key;
import dev.sluice.sql.Value;
import dev.sluice.store.Sha256;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * What makes a shape the same for everyone who asks for it.
 *
 * @param where as {@link WhereClause#sql} prints it
 * @param columns sorted; empty for all
 * @param sendsOldValues whether updates and deletes carry the whole old row
 * @param changesOnly whether the rows that exist at first are left out of the log
 */
public record ShapeDefinition(
    TableName table,
    String where,
    List<String> columns,
    boolean sendsOldValues,
    boolean changesOnly) {
  private static final int NAME_BYTES = 16;

  /** The same for equal definitions, and in practice for no others. */
  public String name() {
    List<String> parts =
        new ArrayList<>(List.of(table.toString(), where, sendsOldValues + "," + changesOnly));
    parts.addAll(columns);
    byte[] tuple = Key.of(parts.stream().map(Value.Text::of).toArray(Value[]::new)).json();
    return HexFormat.of().formatHex(Sha256.of(tuple), 0, NAME_BYTES);
  }
}

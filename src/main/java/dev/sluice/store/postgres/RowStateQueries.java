package dev.sluice.store.postgres;

import dev.sluice.store.RowState;
import dev.sluice.store.StoreKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;

/** Reads what the leader remembers of source rows. */
final class RowStateQueries {
  /** The next keys between two bounds. Its parameters are the bounds and the number of keys. */
  static final String NEXT_ROWS =
      "SELECT DISTINCT key FROM sluice.row_states WHERE key > ? AND key < ? ORDER BY key LIMIT ?";

  private static final String STATES_AFTER =
      """
      SELECT key, definition, entry FROM sluice.row_states
      WHERE key > ? AND key <= (SELECT key FROM (%s) page ORDER BY key DESC LIMIT 1)
      ORDER BY key, definition
      """
          .formatted(NEXT_ROWS);

  private static final RowMapper<RowState> ROW_STATE =
      (row, _) -> new RowState(new StoreKey(row.getBytes(1)), row.getInt(2), row.getBytes(3));

  private final JdbcTemplate jdbc;

  RowStateQueries(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  /** The first key beyond those of this owner. */
  static byte[] endOf(int owner) {
    return StoreKey.before(owner + 1).bytes();
  }

  List<RowState> rowStates(Collection<StoreKey> rows) {
    if (rows.isEmpty()) {
      return List.of();
    }
    return jdbc.query(
        "SELECT key, definition, entry FROM sluice.row_states WHERE key = ANY (?)",
        ROW_STATE,
        (Object) Columns.keys(rows));
  }

  List<RowState> rowStatesAfter(StoreKey after, int maxRows) {
    return jdbc.query(
        STATES_AFTER, ROW_STATE, after.bytes(), after.bytes(), endOf(after.owner()), maxRows);
  }

  Map<StoreKey, byte[]> heldValues(Collection<StoreKey> rows) {
    Map<StoreKey, byte[]> values = new HashMap<>();
    if (!rows.isEmpty()) {
      jdbc.query(
          "SELECT key, value FROM sluice.held_values WHERE key = ANY (?)",
          row -> {
            values.put(new StoreKey(row.getBytes(1)), row.getBytes(2));
          },
          (Object) Columns.keys(rows));
    }
    return values;
  }
}

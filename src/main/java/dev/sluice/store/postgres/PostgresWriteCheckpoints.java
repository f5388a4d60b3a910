package dev.sluice.store.postgres;

import dev.sluice.store.StoreKey;
import dev.sluice.store.StoreListener;
import dev.sluice.store.WriteCheckpointRequests;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;

/** The table of devices' write checkpoint numbers. */
final class PostgresWriteCheckpoints implements WriteCheckpointRequests {
  private static final String UPSERT =
      """
      INSERT INTO sluice.write_checkpoints AS old (key, number, pending_since) VALUES (?, ?, now())
      ON CONFLICT (key) DO UPDATE SET number = %1$s,
        pending_since = coalesce(old.pending_since, CASE WHEN %1$s > old.number THEN now() END)
      RETURNING number, pg_notify('%2$s', ?) IS NULL
      """;
  private static final String INCREMENT =
      UPSERT.formatted(
          "least(old.number, " + (Long.MAX_VALUE - 1) + ") + 1", Notifications.WRITE_CHECKPOINTS);
  private static final String RAISE =
      UPSERT.formatted("greatest(old.number, excluded.number)", Notifications.WRITE_CHECKPOINTS);
  private static final String PENDING =
      """
      SELECT key, number FROM sluice.write_checkpoints WHERE pending_since IS NOT NULL
      ORDER BY pending_since LIMIT ?
      """;
  private static final String SETTLE =
      """
      UPDATE sluice.write_checkpoints SET pending_since = NULL
      WHERE key = ANY (?) AND number = (?::bigint[])[array_position(?, key)]
      """;

  private final JdbcTemplate jdbc;
  private final String processId;
  private final StoreListener listener;

  PostgresWriteCheckpoints(JdbcTemplate jdbc, String processId, StoreListener listener) {
    this.jdbc = jdbc;
    this.processId = processId;
    this.listener = listener;
  }

  @Override
  public long increment(StoreKey device) {
    return upsert(INCREMENT, device, 1);
  }

  @Override
  public long raise(StoreKey device, long number) {
    return upsert(RAISE, device, number);
  }

  private long upsert(String sql, StoreKey device, long number) {
    long stored =
        jdbc.queryForObject(sql, (row, _) -> row.getLong(1), device.bytes(), number, processId);
    listener.writeCheckpointRequested();
    return stored;
  }

  @Override
  public Map<StoreKey, Long> pending(int limit) {
    Map<StoreKey, Long> numbers = new LinkedHashMap<>();
    jdbc.query(
        PENDING,
        row -> {
          numbers.put(new StoreKey(row.getBytes(1)), row.getLong(2));
        },
        limit);
    return numbers;
  }

  @Override
  public void settle(Map<StoreKey, Long> numbers) {
    byte[][] keys = Columns.keys(numbers.keySet());
    jdbc.update(SETTLE, keys, Columns.longs(numbers.values(), Long::longValue), keys);
  }
}

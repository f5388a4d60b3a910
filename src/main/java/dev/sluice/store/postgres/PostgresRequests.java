package dev.sluice.store.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.store.RequestQueue;
import dev.sluice.store.StoreListener;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;

/** The table of requests to the leader. */
final class PostgresRequests implements RequestQueue {
  private static final String PUT =
      """
      INSERT INTO sluice.requests (name, body) VALUES (?, ?)
      ON CONFLICT (name) DO UPDATE SET body = excluded.body
      RETURNING pg_notify('%s', ?) IS NULL
      """
          .formatted(Notifications.REQUESTS);
  private static final String TAKE =
      """
      WITH taken AS (
        DELETE FROM sluice.requests
        WHERE name = ANY (ARRAY(SELECT name FROM sluice.requests ORDER BY made_at LIMIT ?))
        RETURNING made_at, body)
      SELECT body FROM taken ORDER BY made_at
      """;

  private final JdbcTemplate jdbc;
  private final String processId;
  private final StoreListener listener;

  PostgresRequests(JdbcTemplate jdbc, String processId, StoreListener listener) {
    this.jdbc = jdbc;
    this.processId = processId;
    this.listener = listener;
  }

  @Override
  public void put(String name, String body) {
    jdbc.query(PUT, _ -> {}, name, body.getBytes(UTF_8), processId);
    listener.requestQueued();
  }

  @Override
  public List<String> take(int limit) {
    return jdbc.query(TAKE, (row, _) -> new String(row.getBytes(1), UTF_8), limit);
  }
}

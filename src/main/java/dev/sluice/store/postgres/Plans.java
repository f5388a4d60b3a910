package dev.sluice.store.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.store.StoredPlan;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;

/** The table of deployed configs. */
final class Plans {
  /** The counter's row lock makes versions visible in order, which a sequence would not. */
  private static final String SAVE =
      """
      WITH counted AS (
        UPDATE sluice.installation SET latest_plan = latest_plan + 1, generation = generation + ?
        WHERE id = 1 AND latest_plan = coalesce(?::int, latest_plan) RETURNING latest_plan, generation)
      INSERT INTO sluice.plans (version, generation, deployed_at, content, plan)
      SELECT latest_plan, generation, clock_timestamp(), ?, ? FROM counted
      RETURNING version, generation, deployed_at, pg_notify('%s', '') IS NULL
      """
          .formatted(Notifications.PLANS);

  private final JdbcTemplate jdbc;

  Plans(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  /** With {@code after}, saves only if that version is the newest. */
  Optional<StoredPlan> save(
      String content, String planJson, @Nullable Integer after, boolean rebuilds) {
    return jdbc
        .query(
            SAVE,
            (row, _) ->
                new StoredPlan(
                    row.getInt("version"),
                    row.getInt("generation"),
                    content,
                    planJson,
                    deployedAt(row)),
            rebuilds ? 1 : 0,
            after,
            content.getBytes(UTF_8),
            planJson.getBytes(UTF_8))
        .stream()
        .findFirst();
  }

  Optional<StoredPlan> find(int version) {
    return jdbc
        .query(
            "SELECT generation, content, plan, deployed_at FROM sluice.plans WHERE version = ?",
            (row, _) ->
                new StoredPlan(
                    version,
                    row.getInt("generation"),
                    new String(row.getBytes("content"), UTF_8),
                    new String(row.getBytes("plan"), UTF_8),
                    deployedAt(row)),
            version)
        .stream()
        .findFirst();
  }

  int latestVersion() {
    return jdbc.queryForObject(
        "SELECT latest_plan FROM sluice.installation WHERE id = ?", (row, _) -> row.getInt(1), 1);
  }

  private static Instant deployedAt(ResultSet row) throws SQLException {
    return row.getObject("deployed_at", OffsetDateTime.class).toInstant();
  }
}

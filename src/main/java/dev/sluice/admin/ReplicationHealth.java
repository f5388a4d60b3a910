package dev.sluice.admin;

import dev.sluice.replication.ReplicationStatus;
import dev.sluice.replication.Replicator;
import dev.sluice.source.Problem;
import java.util.Locale;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Down while anything keeps rows from being replicated. It only counts the problems. */
record ReplicationHealth(Replicator replicator) implements HealthIndicator {
  static final String SEE_DIAGNOSTICS =
      "POST /api/admin/v1/diagnostics gives the cause and the remedy.";

  @Override
  public Health health() {
    ReplicationStatus status = replicator.status();
    Health.Builder health =
        status.problems().stream().anyMatch(Problem::fatal)
            ? Health.down().withDetail("error", "Rows are not being replicated. " + SEE_DIAGNOSTICS)
            : Health.up();
    return health
        .withDetail("state", status.state().name().toLowerCase(Locale.ROOT))
        .withDetail("lag_seconds", status.lag().toMillis() / 1000.0)
        .withDetail("problems", status.problems().size())
        .build();
  }
}

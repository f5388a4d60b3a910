package dev.sluice.admin;

import dev.sluice.replication.ReplicationStatus;
import dev.sluice.replication.Replicator;
import java.util.Locale;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Down while anything keeps changes from reaching clients, in whichever process replicates. */
record ReplicationHealth(Replicator replicator) implements HealthIndicator {
  @Override
  public Health health() {
    ReplicationStatus status = replicator.status();
    return (status.isHealthy() ? Health.up() : Health.down())
        .withDetail("state", status.state().name().toLowerCase(Locale.ROOT))
        .withDetail("lag_seconds", status.lag().toMillis() / 1000.0)
        .withDetail("problems", status.problems().stream().map(ReportedError::of).toList())
        .withDetail("snapshot_progress", status.reads().stream().map(TableProgress::of).toList())
        .build();
  }
}

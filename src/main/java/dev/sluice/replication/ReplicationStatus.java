package dev.sluice.replication;

import dev.sluice.source.Problem;
import java.time.Duration;
import java.util.List;

/**
 * How replication is doing in this process.
 *
 * @param lag the age of the oldest source commit known not to be stored, or how long it has been
 *     failing
 */
public record ReplicationStatus(State state, List<Problem> problems, Duration lag) {
  public enum State {
    /** Another process holds the lease. */
    STANDBY,
    STARTING,
    /** Streaming, and reading at least one table. */
    SNAPSHOTTING,
    STREAMING,
    FAILING
  }
}

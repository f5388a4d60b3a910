package dev.sluice.replication;

import dev.sluice.source.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How replication is doing. The state is this process's, and the rest the leader's.
 *
 * @param lag the age of the oldest source commit known not to be stored, or how long it has been
 *     failing
 * @param reads the tables being read at this moment
 * @param followedAt when the change stream was last being followed, with or without changes
 * @param checkpointAt when the leader last published a checkpoint
 */
public record ReplicationStatus(
    State state,
    List<Problem> problems,
    Duration lag,
    List<ReadProgress> reads,
    @Nullable Instant followedAt,
    @Nullable Instant checkpointAt) {
  public enum State {
    /** Another process holds the lease. */
    STANDBY,
    STARTING,
    /** Streaming, and reading at least one table. */
    SNAPSHOTTING,
    STREAMING,
    FAILING
  }

  public boolean isHealthy() {
    return problems.stream().noneMatch(Problem::fatal);
  }

  ReplicationStatus with(State newState, List<Problem> newProblems, Duration newLag) {
    return new ReplicationStatus(newState, newProblems, newLag, reads, followedAt, checkpointAt);
  }
}

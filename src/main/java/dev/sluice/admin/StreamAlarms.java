package dev.sluice.admin;

import dev.sluice.replication.ReplicationStatus;
import dev.sluice.source.Problem;
import dev.sluice.source.SlotStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Says when replication has fallen dangerously far behind. */
final class StreamAlarms {
  private static final Duration STALE = Duration.ofMinutes(5);
  private static final Duration FATALLY_STALE = Duration.ofMinutes(15);

  private StreamAlarms() {}

  static Optional<Problem> staleness(ReplicationStatus status, Instant now) {
    Instant followedAt = status.followedAt();
    Duration silence = followedAt == null ? Duration.ZERO : Duration.between(followedAt, now);
    Duration behind = silence.compareTo(status.lag()) > 0 ? silence : status.lag();
    if (behind.compareTo(STALE) < 0) {
      return Optional.empty();
    }
    return Optional.of(
        new Problem(
            behind.compareTo(FATALLY_STALE) >= 0,
            "Replication is %d minutes behind the source, so clients see old data."
                .formatted(behind.toMinutes())));
  }

  static Optional<Problem> walBudget(SlotStatus slot) {
    SlotStatus.Budget budget = slot.budget();
    if (budget == null || budget.bytesLeft() > budget.maxBytes() / 2) {
      return Optional.empty();
    }
    long percent = 100 * budget.bytesLeft() / Math.max(1, budget.maxBytes());
    return Optional.of(
        new Problem(
            false,
            ("The replication slot has %d%% of its WAL budget left. At 0 the source gives it up, and"
                    + " every table is read again. Raise max_slot_wal_keep_size, or find what holds"
                    + " replication up.")
                .formatted(percent)));
  }
}

package dev.sluice.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.replication.ReplicationStatus;
import dev.sluice.source.SlotStatus;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import tools.jackson.databind.annotation.JsonNaming;

/** How far the change stream has been followed. What is not known is left out. */
@JsonNaming(SnakeCaseStrategy.class)
@JsonInclude(JsonInclude.Include.NON_NULL)
record StreamReport(
    @Nullable String lastLsn,
    @Nullable Instant lastKeepaliveTs,
    @Nullable Instant lastCheckpointTs,
    @Nullable Long replicationLagBytes,
    @Nullable String walStatus,
    @Nullable Long safeWalSize,
    @Nullable Long maxSlotWalKeepSize) {
  /** The position is that of the version's checkpoint, or null if it has none yet. */
  static StreamReport of(
      @Nullable String position, ReplicationStatus status, @Nullable SlotStatus slot) {
    SlotStatus.Budget budget = slot == null ? null : slot.budget();
    return new StreamReport(
        position,
        status.followedAt(),
        position == null ? null : status.checkpointAt(),
        slot == null ? null : slot.lagBytes(),
        slot == null ? null : slot.logStatus(),
        budget == null ? null : budget.bytesLeft(),
        budget == null ? null : budget.maxBytes());
  }
}

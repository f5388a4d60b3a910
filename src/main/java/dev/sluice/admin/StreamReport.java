package dev.sluice.admin;

import dev.sluice.replication.ReplicationStatus;
import dev.sluice.source.SlotStatus;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How far the change stream has been followed. What is not known is left out. */
@ApiJson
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

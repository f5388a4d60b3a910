package dev.sluice.source;

import org.jspecify.annotations.Nullable;

/**
 * How much log the source keeps for a slot.
 *
 * @param sourcePosition how far the source has come
 * @param confirmedPosition from where the slot can deliver
 * @param lagBytes how much has been written since the last confirmed position
 * @param logStatus the source's own word for whether that log is safe
 * @param budget null if the source keeps any amount
 */
public record SlotStatus(
    long sourcePosition,
    long confirmedPosition,
    long lagBytes,
    @Nullable String logStatus,
    @Nullable Budget budget) {
  /** The source gives the slot up once it is {@code maxBytes} behind. */
  public record Budget(long bytesLeft, long maxBytes) {}
}

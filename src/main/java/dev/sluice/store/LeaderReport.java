package dev.sluice.store;

/**
 * What the lease's last holder said of itself.
 *
 * @param text empty if none has said anything yet
 * @param isHeld whether any process holds the lease now
 */
public record LeaderReport(String text, boolean isHeld) {}

package dev.sluice.plan;

/**
 * The compatibility options that decide how a source value becomes a SQL value.
 *
 * @param maxFractionDigits 0, 3, 6 or 9; applies only with {@code isoTimestamps}
 */
public record ValueFormat(boolean isoTimestamps, int maxFractionDigits, boolean customTypes) {}

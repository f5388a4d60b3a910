package dev.sluice.store;

import java.time.Instant;

/**
 * A deployed sync config: its text exactly as given, and its compiled plan.
 *
 * @param generation how many rebuilds had been asked for up to this version. Versions of different
 *     generations share no data.
 */
public record StoredPlan(
    int version, int generation, String content, String planJson, Instant deployedAt) {}

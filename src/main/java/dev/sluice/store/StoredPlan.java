package dev.sluice.store;

import java.time.Instant;

/** A deployed sync config: its text exactly as given, and its compiled plan. */
public record StoredPlan(int version, String content, String planJson, Instant deployedAt) {}

package dev.sluice.source;

import org.jspecify.annotations.Nullable;

/**
 * Where a part of a table ended.
 *
 * @param next the cursor of the next part, or null after the last
 * @param fraction how much of the table, or of one cursor's share of it, has been read, from 0 to 1
 */
public record ChunkEnd(@Nullable String next, double fraction) {}

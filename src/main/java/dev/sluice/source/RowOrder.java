package dev.sluice.source;

import org.jspecify.annotations.Nullable;

/**
 * Which of a query's rows are wanted, and in what order.
 *
 * @param orderBy in the source's own SQL, or null for any order
 * @param limit null for all
 */
public record RowOrder(@Nullable String orderBy, @Nullable Long limit, long offset) {}

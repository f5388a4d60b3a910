package dev.sluice.replication;

import dev.sluice.plan.SnapshotFilter;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import org.jspecify.annotations.Nullable;

/**
 * The terms on which a table was read. Data is kept across a deploy only if they stay the same.
 *
 * @param filter the snapshot filter, in the source's SQL
 * @param generation see {@link StoredPlan#generation}
 */
record ReadTerms(@Nullable String filter, int generation) {
  static ReadTerms of(SyncPlan plan, int generation, TableName table) {
    return new ReadTerms(
        plan.snapshotFilterFor(table).map(SnapshotFilter::sql).orElse(null), generation);
  }
}

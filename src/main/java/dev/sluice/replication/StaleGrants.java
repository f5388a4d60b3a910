package dev.sluice.replication;

import static java.util.stream.Collectors.toSet;

import dev.sluice.replication.TrackedTable.Stage;
import dev.sluice.source.SourceTable;
import java.util.List;
import java.util.Set;

/**
 * An altered table that is too large to be read in place serves on while its new copy fills. That
 * will not do where the old copy may grant access that the table no longer gives.
 */
final class StaleGrants {
  private StaleGrants() {}

  /** Has checkpoints wait for the new copies of such tables. Follows a reconciliation. */
  static void withhold(Registry registry, Followers followers, Survey survey) {
    List<SourceTable> streamed = survey.streamed();
    for (TrackedTable table : registry.tables()) {
      if (table.stage != Stage.SUPERSEDED) {
        continue;
      }
      Set<Integer> lookups =
          registry.definitions(table.filled).stream()
              .filter(definition -> definition.kind() == Definition.Kind.LOOKUP)
              .map(Definition::id)
              .filter(registry::isLive)
              .collect(toSet());
      if (!lookups.isEmpty()
          && streamed.stream().noneMatch(now -> grantsAlike(table, now, lookups, followers))) {
        registry.demote(table, Stage.BROKEN);
      }
    }
  }

  /** Whether it is the same table, with every value that the lookups read still as it was. */
  private static boolean grantsAlike(
      TrackedTable table, SourceTable now, Set<Integer> lookups, Followers followers) {
    if (now.shape().sourceId() != table.shape.sourceId()
        || !now.name().equals(table.name())
        || !now.shape().name().equals(table.shape.name())
        || !table.canFollow(now.shape())
        || !now.imprint().keepsRowsOf(table.imprint)) {
      return false;
    }
    return table
        .imprint
        .definitionsOf(table.shape, followers.bind(table, table.shape, lookups).usedColumns)
        .equals(
            now.imprint()
                .definitionsOf(
                    now.shape(), followers.bind(table, now.shape(), lookups).usedColumns));
  }
}

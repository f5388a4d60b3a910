package dev.sluice.replication;

import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import dev.sluice.source.SourceTable;
import java.util.List;

/** The newest plan, and the source's tables that it or a running plan reads. */
record Survey(int version, int generation, SyncPlan plan, List<SourceTable> tables) {
  ReadTerms termsFor(TableName table) {
    return ReadTerms.of(plan, generation, table);
  }

  /**
   * The tables that the stream carries, with partitions in place of their parents where it does so.
   */
  List<SourceTable> streamed() {
    return tables.stream().flatMap(table -> table.streamedParts().stream()).toList();
  }
}

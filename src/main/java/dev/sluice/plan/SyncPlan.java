package dev.sluice.plan;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A compiled sync config. Families and lookups say what becomes of a row; streams say which buckets
 * a request gets.
 */
public record SyncPlan(
    List<Family> families, List<RowProjection> lookups, List<SyncStream> streams) {
  public SyncPlan {
    families = List.copyOf(families);
    lookups = List.copyOf(lookups);
    streams = List.copyOf(streams);
  }

  /** Every pattern that the plan reads. */
  public Set<TablePattern> tables() {
    var tables = new LinkedHashSet<TablePattern>();
    for (Family family : families) {
      for (RowProjection member : family.members()) {
        tables.add(member.table());
      }
    }
    for (RowProjection lookup : lookups) {
      tables.add(lookup.table());
    }
    return tables;
  }
}

package dev.sluice.replication;

import dev.sluice.plan.EventDefinition;
import dev.sluice.plan.RowProjection;
import dev.sluice.plan.RowProjection.Rank;
import dev.sluice.plan.TableName;
import java.util.List;

/**
 * What rows are turned into, with the ids of the stored result.
 *
 * @param owner owns the keys that it writes: its family, or else the definition itself
 * @param name its family's or its event's; empty for a lookup
 * @param projections one, except that an event has one for each table pattern
 */
record Definition(int id, int owner, Kind kind, String name, List<RowProjection> projections) {
  enum Kind {
    BUCKET_DATA,
    LOOKUP,
    EVENT
  }

  static Definition member(int id, StoredFamily family, RowProjection projection) {
    return new Definition(id, family.id(), Kind.BUCKET_DATA, family.name(), List.of(projection));
  }

  static Definition lookup(int id, RowProjection projection) {
    return new Definition(id, id, Kind.LOOKUP, "", List.of(projection));
  }

  static Definition event(int id, EventDefinition event) {
    return new Definition(id, id, Kind.EVENT, event.name(), event.payloads());
  }

  Rank rank() {
    return kind == Kind.BUCKET_DATA ? projections.getFirst().rank() : Rank.LOWEST;
  }

  RowProjection projectionFor(TableName table) {
    return RowProjection.firstFor(projections, table).orElseThrow();
  }
}

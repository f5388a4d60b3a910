package dev.sluice.replication;

import dev.sluice.plan.TableName;
import org.jspecify.annotations.Nullable;

/**
 * What an event definition made of one row. A payload is a JSON object. It is null if there is no
 * such row, the query does not select it, or the source did not send all that the query reads.
 *
 * @param id the definition's id, which owns whatever a handler stores for it
 */
record Event(
    int id,
    String name,
    TableName table,
    Cause cause,
    byte @Nullable [] before,
    byte @Nullable [] after) {
  enum Cause {
    SNAPSHOT,
    INSERT,
    UPDATE,
    DELETE
  }
}

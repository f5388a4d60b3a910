package dev.sluice.replication;

import dev.sluice.plan.RowProjection;

/**
 * A row projection with the ids of its stored data.
 *
 * @param owner owns the keys that it writes: its family, or for a lookup the definition itself
 */
record Definition(int id, int owner, RowProjection projection) {
  boolean isLookup() {
    return owner == id;
  }
}

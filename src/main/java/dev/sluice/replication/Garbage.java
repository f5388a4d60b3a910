package dev.sluice.replication;

import java.util.List;
import java.util.Set;

/**
 * Stored data that only checkpoints before {@code op} need.
 *
 * @param owners families, lookups and tables to delete whole
 */
record Garbage(long op, List<Integer> owners, List<Sweep> sweeps, List<Integer> layouts) {
  /**
   * Row state to delete from a table that stays: all of some definitions', and the tombstones of
   * others.
   */
  record Sweep(int table, Set<Integer> retired, Set<Integer> filled) {}
}

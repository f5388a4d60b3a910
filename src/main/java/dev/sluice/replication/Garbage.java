package dev.sluice.replication;

import java.util.List;
import java.util.Set;

/**
 * Stored data that only checkpoints before {@code op} need.
 *
 * @param owners families, lookups, events and tables to delete whole
 * @param buckets the keys of buckets whose oldest rows have been appended again
 */
record Garbage(
    long op,
    List<Integer> owners,
    List<Sweep> sweeps,
    List<Integer> layouts,
    List<byte[]> buckets) {
  /**
   * Row state to delete from a table that stays: all of some definitions', and the tombstones of
   * others.
   */
  record Sweep(int table, Set<Integer> retired, Set<Integer> filled) {}
}

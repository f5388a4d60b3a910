package dev.sluice.replication;

import java.util.List;

/**
 * A set of projections that fill the same buckets. Its members never change.
 *
 * @param planFamily the index of the plan's family that it is part of
 */
public record StoredFamily(int id, String name, int planFamily, List<Member> members) {
  /** A definition id, with the index of its projection in the plan's family. */
  public record Member(int definition, int index) {}
}

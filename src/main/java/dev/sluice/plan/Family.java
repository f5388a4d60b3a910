package dev.sluice.plan;

import java.util.List;

/**
 * Row projections that fill the same buckets, because exactly the same requests reach them.
 *
 * @param name a readable part of bucket names
 */
public record Family(String name, List<RowProjection> members) {
  public Family {
    members = List.copyOf(members);
  }
}

package dev.sluice.source;

import java.util.List;

/**
 * The state of the source that a query saw, in the source's 64-bit transaction ids.
 *
 * @param oldest every earlier transaction had finished
 * @param next the first id that had not finished, nor had any later one
 * @param running the ids between those that had not finished
 * @param position every transaction that the query saw had committed by here
 */
public record QueryState(long oldest, long next, List<Long> running, long position) {
  public Visibility visibility() {
    return new Visibility(
        withoutEpoch(next), running.stream().map(QueryState::withoutEpoch).toList());
  }

  private static long withoutEpoch(long id) {
    return id & 0xffff_ffffL;
  }
}

package dev.sluice.source;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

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

  /** This state with these transactions finished too. Their ids are the stream's, of 32 bits. */
  public QueryState including(long[] transactionIds) {
    long[] ids =
        LongStream.of(transactionIds).map(id -> next + (int) (id - next)).sorted().toArray();
    long after = ids.length == 0 ? next : Math.max(next, ids[ids.length - 1] + 1);
    List<Long> unfinished =
        Stream.concat(running.stream(), LongStream.range(next, after).boxed())
            .filter(id -> Arrays.binarySearch(ids, id) < 0)
            .toList();
    return new QueryState(oldest, after, unfinished, position);
  }

  private static long withoutEpoch(long id) {
    return id & 0xffff_ffffL;
  }
}

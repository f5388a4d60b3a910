package dev.sluice.plan;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Turns changed rows into payloads for handlers inside the service. Two definitions that are equal
 * behave alike, however differently they were written.
 *
 * @param payloads have no keys, and give a row's payload as the data of their only output. They are
 *     kept in a canonical order, in which overlapping patterns stand as they were written.
 */
public record EventDefinition(String name, List<RowProjection> payloads) {
  private static final Comparator<RowProjection> BY_TABLE =
      Comparator.comparing(
          RowProjection::table,
          Comparator.comparing(TablePattern::schema).thenComparing(TablePattern::name));

  public EventDefinition {
    payloads = canonicalOrder(payloads);
  }

  /** A payload's rank is above that of every earlier one that it overlaps. */
  private static List<RowProjection> canonicalOrder(List<RowProjection> written) {
    int[] ranks = new int[written.size()];
    for (int later = 0; later < ranks.length; later++) {
      for (int earlier = 0; earlier < later; earlier++) {
        if (written.get(earlier).table().overlaps(written.get(later).table())) {
          ranks[later] = Math.max(ranks[later], ranks[earlier] + 1);
        }
      }
    }
    return IntStream.range(0, ranks.length)
        .boxed()
        .sorted(
            Comparator.<Integer>comparingInt(index -> ranks[index])
                .thenComparing(written::get, BY_TABLE))
        .map(written::get)
        .toList();
  }
}

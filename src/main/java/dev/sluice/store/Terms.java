package dev.sluice.store;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Which leader made which commits, like Postgres's timeline history. It outlasts the commit
 * records, so a process that has been away can still tell whether the store has what it last saw.
 */
final class Terms {
  /** A line for each term: its first sequence number, and its fencing token. */
  static final String DOCUMENT = "terms";

  private static final int MAX_KEPT = 256;

  private final NavigableMap<Long, Long> byFirstSequence = new TreeMap<>();

  Terms(String text) {
    text.lines()
        .map(line -> line.split(" ", 2))
        .forEach(parts -> byFirstSequence.put(Long.valueOf(parts[0]), Long.valueOf(parts[1])));
  }

  /** Whether this term made that commit. Of one older than the list, that is assumed. */
  boolean made(long term, long sequence) {
    Map.Entry<Long, Long> maker = byFirstSequence.floorEntry(sequence);
    return maker == null
        ? term == 0 || byFirstSequence.size() == MAX_KEPT
        : maker.getValue() == term;
  }

  /** The document's text once this term has made its first commit. */
  String textWith(long term, long firstSequence) {
    var terms = new TreeMap<>(byFirstSequence);
    terms.put(firstSequence, term);
    return terms.entrySet().stream()
        .skip(Math.max(0, terms.size() - MAX_KEPT))
        .map(entry -> entry.getKey() + " " + entry.getValue())
        .collect(joining("\n"));
  }
}

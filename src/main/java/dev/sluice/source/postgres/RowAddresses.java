package dev.sluice.source.postgres;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Where a heap's wanted rows were at some moment after a read began, as found by an index. A row
 * that has not changed is still there.
 *
 * <p>Paging in index order instead would need a unique, ordered index, and would have no bound when
 * the index answers only part of the filter. With addresses any index serves, and the cursor stays
 * a page number, so a read can go on with or without them.
 */
final class RowAddresses {
  private static final int FETCH_ROWS = 1000;
  private static final int MAX_CHUNK_ROWS = 4096;
  private static final int ITEM_BITS = 16;

  /** Sorted; each is a page number followed by an item number. */
  private final long[] addresses;

  private final int rowsPerChunk;

  private RowAddresses(long[] addresses, int rowsPerChunk) {
    this.addresses = addresses;
    this.rowsPerChunk = rowsPerChunk;
  }

  /** Empty if no index helps, or if it turns out slower or less selective than the planner said. */
  static Optional<RowAddresses> find(TableQuery query, Heap heap) {
    HeapPlan plan = HeapPlan.of(query, heap);
    if (plan.indexes().isEmpty()) {
      return Optional.empty();
    }
    int rowsPerChunk =
        Math.clamp(plan.rows() * heap.pagesPerChunk() / heap.pages(), 1, MAX_CHUNK_ROWS);
    Session session = query.table.session();
    session.execute(
        "SAVEPOINT listing; SET LOCAL statement_timeout = '1500ms'; SET LOCAL cursor_tuple_fraction = 1");
    Optional<long[]> found = list(session, query.addressesIn(heap));
    session.execute("ROLLBACK TO SAVEPOINT listing");
    return found.map(addresses -> new RowAddresses(addresses, rowsPerChunk));
  }

  private static Optional<long[]> list(Session session, String query) {
    try {
      session.execute("DECLARE addresses NO SCROLL CURSOR FOR " + query);
      LongStream.Builder found = LongStream.builder();
      for (int count = 0; count <= HeapPlan.MAX_ADDRESSES; count += FETCH_ROWS) {
        List<Long> some =
            session.queryVerbatim(
                "FETCH " + FETCH_ROWS + " FROM addresses", row -> parse(row.getString(1)));
        some.forEach(found::add);
        if (some.size() < FETCH_ROWS) {
          return Optional.of(found.build().sorted().toArray());
        }
      }
    } catch (PostgresException e) {
      // An error that a row raises is left to the read by pages, which reports it without the row.
      if (!e.isTimeout() && !e.isAboutTheStatement()) {
        throw e;
      }
    }
    return Optional.empty();
  }

  private static long parse(String ctid) {
    int comma = ctid.indexOf(',');
    return (Long.parseLong(ctid, 1, comma, 10) << ITEM_BITS)
        | Long.parseLong(ctid, comma + 1, ctid.length() - 1, 10);
  }

  int count() {
    return addresses.length;
  }

  /** The page before which a chunk that starts at this one ends. */
  long chunkEnd(long page) {
    int next = firstFrom(page) + rowsPerChunk;
    return next < addresses.length ? (addresses[next - 1] >>> ITEM_BITS) + 1 : Long.MAX_VALUE;
  }

  /** A condition for the addresses in a range of pages. */
  String condition(long from, long to) {
    return Arrays.stream(addresses, firstFrom(from), firstFrom(to))
        .mapToObj(address ->
            "\"(" + (address >>> ITEM_BITS) + "," + (address & ((1 << ITEM_BITS) - 1)) + ")\"")
        .collect(joining(",", "ctid = ANY ('{", "}'::tid[])"));
  }

  private int firstFrom(long page) {
    // Items are numbered from 1, so the search always misses.
    return -Arrays.binarySearch(addresses, page << ITEM_BITS) - 1;
  }
}

package dev.sluice.source.postgres;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the planner expects of finding a heap's wanted rows. */
record HeapPlan(Heap heap, long rows, JsonNode plan) {
  /** The most rows whose addresses are kept in memory. */
  static final int MAX_ADDRESSES = 2_000_000;

  /** Rows found by an index are visited twice, which pays only if they are rare. */
  private static final double MAX_SHARE_FOR_INDEX = 0.1;

  static HeapPlan of(TableQuery query, Heap heap) {
    Session session = query.table.session();
    return new HeapPlan(
        heap,
        rowsOf(explain(session, "SELECT FROM ONLY " + heap.name())),
        explain(session, query.addressesIn(heap)));
  }

  private static JsonNode explain(Session session, String query) {
    String json =
        session.queryVerbatim("EXPLAIN (FORMAT JSON) " + query, row -> row.getString(1)).getFirst();
    return JsonMapper.shared().readTree(json).at("/0/Plan");
  }

  private static long rowsOf(JsonNode plan) {
    return plan.path("Plan Rows").asLong();
  }

  long rowsKept() {
    return Math.min(rows, rowsOf(plan));
  }

  boolean couldUseIndex() {
    return heap.pages() > heap.pagesPerChunk()
        && rowsKept() <= Math.min(MAX_ADDRESSES, MAX_SHARE_FOR_INDEX * rows);
  }

  /** The indexes by which the heap is read; none if it is read by ranges of pages. */
  List<String> indexes() {
    return couldUseIndex()
        ? plan.findParents("Relation Name").stream()
            .filter(scan -> scan.path("Relation Name").asString().equals(heap.name().name()))
            .filter(scan -> !scan.path("Node Type").asString().equals("Seq Scan"))
            .flatMap(scan -> scan.findValuesAsString("Index Name").stream())
            .distinct()
            .toList()
        : List.of();
  }
}

package dev.sluice.sync;

/**
 * What clients may hold beyond the few kilobytes that each always gets. The parts are separate so
 * that clients which have stalled in one cannot keep others from the rest.
 *
 * @param pages for reading ahead in long downloads. Without it a download goes on in small steps.
 * @param largeRows for rows larger than a write buffer, which wait for it
 * @param requests for large requests, which are refused without it
 */
record ClientMemory(MemoryBudget pages, MemoryBudget largeRows, MemoryBudget requests) {
  /** More would make no download faster. */
  private static final long MAX_PAGE_BYTES = 256 << 20;

  static ClientMemory ofHeap(long bytes) {
    long part = bytes / 8;
    return new ClientMemory(
        new MemoryBudget(Math.min(part, MAX_PAGE_BYTES)),
        new MemoryBudget(part),
        new MemoryBudget(part));
  }
}

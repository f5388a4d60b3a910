package dev.sluice.source.postgres;

import dev.sluice.plan.TableName;

/**
 * The storage of an ordinary table or of one partition.
 *
 * @param file changes when the heap is rewritten, and its rows move
 * @param bytes its size with the large values that are stored apart
 */
record Heap(long id, TableName name, long file, long pages, long bytes) {
  static final long CHUNK_BYTES = 8 << 20;

  long pagesPerChunk() {
    return Math.max(1, (long) ((double) pages * CHUNK_BYTES / Math.max(1, bytes)));
  }
}

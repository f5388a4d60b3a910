package dev.sluice.store;

/**
 * The operations of a run of chunks that a later one in it, for the same row, makes needless. Only
 * chunks that say they {@linkplain ChunkHeader#supersedes supersede} are searched for later ones.
 * Safe for use by several threads.
 */
public interface SupersededOperations {
  SupersededOperations NONE = _ -> false;

  /** Whether the reader's operation, which must be of the run, is among them. */
  boolean includes(ChunkReader operation);

  /** Finds them with at most this many rows in memory, by the cheaper way that fits. */
  static SupersededOperations in(ChunkRun run, int maxRows) {
    return LatestOperations.rowsAtMost(run.headers()) <= maxRows
        ? LatestOperations.of(run)
        : SupersededMarks.of(run, maxRows);
  }
}

package dev.sluice.store;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Deletes data that nothing will use again, and swaps chunks for equivalent ones. Neither needs a
 * fence. Each call does about {@code limit} records of work and never holds up a commit for longer.
 * A call that returns true has more to do.
 */
public interface LogCleaner {
  /** From now on, reads as of an earlier op id are refused. Never lowers the horizon. */
  void raiseHorizon(long op);

  /** Deletes lookup entries that ended at or before the horizon. */
  boolean pruneLookups(int limit);

  /** Deletes the records of commits up to this sequence number. */
  boolean pruneCommits(long sequence, int limit);

  /** Deletes the chunks, lookup entries, row state and held values whose keys have this owner. */
  boolean deleteOwned(int owner, int limit);

  /**
   * Looks at the row state of {@code after}'s table from there on, and deletes the entries of
   * {@code retired} definitions and the empty entries of {@code filled} ones.
   *
   * @return where to go on, or empty at the end of the table
   */
  Optional<StoreKey> sweepRowStates(
      StoreKey after, Set<Integer> retired, Set<Integer> filled, int limit);

  /** The next rows of {@code after}'s table for which values are held, in key order. */
  List<StoreKey> heldRowsAfter(StoreKey after, int limit);

  void deleteDocument(String name);

  /**
   * Atomically puts one chunk in the place of consecutive chunks of its bucket, then tells
   * listeners.
   *
   * @throws ChunkGoneException with nothing changed, if those are no longer exactly as named
   */
  void replaceChunks(List<ChunkHeader> replaced, Chunk chunk);

  record Replacement(List<ChunkHeader> replaced, Chunk chunk) {}

  /**
   * As {@link #replaceChunks}, once in each of several buckets. After a failure, each replacement
   * has been made wholly or not at all.
   */
  default void replaceInBuckets(List<Replacement> replacements) {
    replacements.forEach(each -> replaceChunks(each.replaced(), each.chunk()));
  }

  /** The next buckets that have chunks, in key order. */
  List<StoreKey> bucketsAfter(StoreKey after, int limit);
}

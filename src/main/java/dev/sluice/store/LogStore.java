package dev.sluice.store;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads the operation log and what replication keeps beside it. Safe for use by several threads. A
 * failure of the database is an unchecked exception.
 *
 * <p>Reads of progress, commits, headers and lookups check that the store still has the newest
 * commit that this process has seen. If not, they {@linkplain #recordRewind record a rewind}.
 */
public interface LogStore {
  /** Lower-case letters and digits, chosen at random when the store was created. */
  String installationId();

  /** The size at which a batch should end, for this store to take it at once. */
  default int maxBatchBytes() {
    return Integer.MAX_VALUE;
  }

  /** The progress of the newest commit, or {@link Progress#NONE}. */
  Progress progress();

  /**
   * When the store was last found to have gone back to an earlier state, in microseconds since
   * 1970, or 0. Op ids go on from this number, and no checkpoint before it can be read. As of this
   * process's last read.
   */
  long rewoundAt();

  /** The installation's id, with a suffix that changes at each rewind. */
  default String historyId() {
    long rewoundAt = rewoundAt();
    return installationId()
        + (rewoundAt == 0 ? "" : "_" + Long.toString(rewoundAt, Character.MAX_RADIX));
  }

  /**
   * Records that the store has gone back, which ends the leader's commits, and tells listeners.
   * Does nothing if there has been a commit since {@code progress} was read.
   *
   * @param evidence for the log
   */
  void recordRewind(Progress progress, String evidence);

  /** Inserts or replaces a short document that no batch writes. */
  void putDocument(String name, String text);

  /** The bookkeeping documents whose names start with {@code prefix}, by name. */
  default Map<String, String> documents(String prefix) {
    return documents(prefix, "", Integer.MAX_VALUE);
  }

  /** The first of those whose names come after this one. */
  Map<String, String> documents(String prefix, String after, int limit);

  long countDocuments(String prefix);

  Optional<String> document(String name);

  /** The commits after this sequence number that are still kept, in order. */
  List<Commit> commitsAfter(long sequence, int limit);

  /**
   * The headers of these buckets' chunks that end at or before {@code upToOp}, each bucket's in
   * order.
   *
   * @throws BehindHorizonException if {@code upToOp} is older than the horizon
   */
  List<ChunkHeader> headers(Collection<StoreKey> buckets, long upToOp);

  /** These chunks, in any order. One that has been deleted or replaced is left out. */
  List<Chunk> chunks(Collection<ChunkHeader> headers);

  /**
   * Up to {@code limit} distinct (key, value) pairs that were valid at {@code asOfOp}.
   *
   * @throws BehindHorizonException if {@code asOfOp} is older than the horizon
   */
  Map<StoreKey, List<byte[]>> lookups(Collection<StoreKey> keys, long asOfOp, int limit);

  WriteCheckpointRequests writeCheckpoints();

  RequestQueue requests();

  /** For cleaning by hand. It shares the readers' connections, which the leader's does not. */
  LogCleaner cleaner();

  /** Takes the lease if it is free or has run out, and fences off every earlier holder. */
  Optional<LogWriter> tryLead(Duration lease);

  /** The report stays when its writer loses the lease, until the next holder renews. */
  LeaderReport leaderReport();

  StoreSizes sizes();

  /** Calls the listener until the returned action is run. */
  Runnable subscribe(StoreListener listener);
}

package dev.sluice.store;

import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * The store as the holder of the lease sees it. Renewing, writing and cleaning each have their own
 * thread, and none waits for another's connection.
 */
public interface LogWriter extends AutoCloseable {
  /**
   * Extends the lease, and replaces its {@link LeaderReport}. False if another process has taken
   * it.
   */
  boolean renew(String report);

  /**
   * Stores the whole batch durably or none of it, then tells listeners. It is refused unless its
   * sequence number follows the store's.
   *
   * @throws FencedException if another process has taken the lease
   */
  void commit(Batch batch);

  /** Every entry of these rows, in any order. */
  List<RowState> rowStates(Collection<StoreKey> rows);

  /**
   * The entries of the next {@code maxRows} rows of {@code after}'s table, in key order. No row is
   * split.
   */
  List<RowState> rowStatesAfter(StoreKey after, int maxRows);

  /** The large values held for these rows. */
  Map<StoreKey, byte[]> heldValues(Collection<StoreKey> rows);

  LogCleaner cleaner();

  /** Gives up the lease, if it is still held, and ends any call in progress. */
  @Override
  void close();
}

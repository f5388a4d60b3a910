package dev.sluice.source;

import dev.sluice.plan.TablePattern;
import dev.sluice.plan.ValueFormat;
import dev.sluice.sql.Row;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A source database. Safe for use by several threads. Every method may throw {@link
 * SourceException}.
 *
 * <p>A <em>position</em> is a point in the source's commit order, and is never 0.
 */
public interface Source extends AutoCloseable {
  /** The schema of a table that a query names without one. */
  String defaultSchema();

  /**
   * Throws, with the statement that mends it, if the source cannot be reached or replicated from.
   */
  void check();

  /** The existing tables that match any pattern, those with problems included, in name order. */
  List<SourceTable> describe(Collection<TablePattern> patterns);

  /** Why the slot cannot deliver every transaction after {@code position}, or empty if it can. */
  Optional<String> findGap(String slot, long position);

  /** Creates the slot, in place of any of that name, and returns the position it starts from. */
  long createSlot(String slot);

  /**
   * Streams the transactions that commit after {@code position}, ending any other reader of the
   * slot.
   */
  ChangeStream stream(String slot, long position);

  /**
   * Returns a position at or after the end of every transaction that was visible before the call,
   * and makes sure that the stream promptly delivers a commit which ends at or after it.
   */
  long mark();

  /** Waits until queries see these streamed transactions. A commit can reach the stream first. */
  void awaitVisible(long[] transactionIds);

  /**
   * Reads one bounded part of a keyed table, in a transaction of its own. Together the parts hold
   * every row that did not change after the first part began.
   *
   * @param cursor null for the first part, then the previous part's {@link ChunkEnd#next}
   * @throws TableRewrittenException before any row, if the cursor no longer fits the table
   */
  ChunkEnd readChunk(TableShape table, @Nullable String cursor, Consumer<SourceRow> rows);

  /** Fixes one state of a table, for reading it whole. */
  TableScan openScan(TableShape table);

  /**
   * Reads the current versions of rows, all from one state, and stops soon after {@code maxBytes}.
   *
   * @param keys rows of {@code table} in which at least {@code keyColumns} are present
   */
  FetchedRows fetch(TableShape table, List<String> keyColumns, List<SourceRow> keys, int maxBytes);

  /** Presents rows of this shape as SQL values, converting a column only when it is read. */
  Function<SourceRow, Row> decoder(TableShape table, ValueFormat format);

  /**
   * Encodes these columns of a row compactly. Rows give equal bytes exactly when the columns are
   * equal, whether they came from a read or from the stream. The encoding is stored.
   */
  Function<SourceRow, byte[]> identity(TableShape table, List<String> keyColumns);

  @Override
  void close();
}

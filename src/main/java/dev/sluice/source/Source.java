package dev.sluice.source;

import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
import dev.sluice.plan.ValueFormat;
import dev.sluice.sql.Row;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

  /** Where it is configured to be, without credentials. Asks nothing. */
  String address();

  SourceIdentity identify(String slot);

  /** The existing tables that match any pattern, those with problems included, in name order. */
  List<SourceTable> describe(Collection<TablePattern> patterns);

  /** The same, with a stamp of the tables that match {@code stamped}. */
  StampedTables describe(Collection<TablePattern> patterns, Collection<TablePattern> stamped);

  /**
   * Waits until queries see these streamed transactions, and then tells whether the stamp's entries
   * are still the same. A change counts even if it is harmless or has been undone.
   */
  boolean isCurrent(CatalogStamp stamp, long[] transactionIds);

  /** The names of all tables. */
  List<TableName> tableNames();

  /** All tables that have columns, in name order. */
  List<ListedTable> listTables();

  /** Empty if there is no such slot. */
  Optional<SlotStatus> slotStatus(String slot);

  /** A position as operators know it from the source. Such texts sort as the positions do. */
  String positionText(long position);

  /** Why the slot cannot deliver every transaction after {@code position}, or empty if it can. */
  Optional<String> findGap(String slot, long position);

  /** Creates the slot, in place of any of that name, and returns the position it starts from. */
  long createSlot(String slot);

  /**
   * Streams the transactions that commit after {@code position}, ending any other reader of the
   * slot. Position 0 stands for the last one confirmed.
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
   * The ids of the tables to which an open transaction may have written before the stream carried
   * them. Its rows reach only a read that begins after it has ended.
   */
  Set<Long> withUnstreamedWriters(List<TableShape> tables);

  /**
   * Reads one bounded part of a keyed table, in a transaction of its own. Together the parts hold
   * every wanted row that did not change after the read began. A part may hold no rows.
   *
   * @param cursor null to begin a read, one from {@link #split}, or the previous part's {@link
   *     ChunkEnd#next}. It may be stored, and used by another process.
   * @throws TableRewrittenException before any row, if the cursor no longer fits the table
   */
  ChunkEnd readChunk(
      TableShape table, ReadFilter filter, @Nullable String cursor, Consumer<SourceRow> rows);

  /**
   * Begins a read, and returns cursors for equal shares of the table that may be read at once: at
   * least one, and fewer than {@code maxCursors} for a small table.
   */
  List<String> split(TableShape table, int maxCursors);

  /** How many chunk reads and open scans there may be at once. One more waits, then fails. */
  int maxConcurrentReads();

  /** Fixes one state of a table, for reading it whole. */
  TableScan openScan(TableShape table, ReadFilter filter);

  /** Tries the filter on a readable table, and says how a read would go. Changes nothing. */
  ReadEstimate estimate(TableShape table, ReadFilter filter);

  /** Why a filter does not fit a table, if so. Far cheaper than an estimate, as it never runs. */
  Optional<String> findMisfit(TableName table, String filterSql);

  /**
   * Reads the current versions of rows, with all columns and from one state, and stops soon after
   * {@code maxBytes}.
   *
   * @param keys rows of {@code table} in which at least {@code keyColumns} are present
   * @param filterSql as {@link ReadFilter#sql}. Rows that fail it are returned too, marked as
   *     excluded. If it raises an error on the data, no row is excluded.
   */
  FetchedRows fetch(
      TableShape table,
      List<String> keyColumns,
      List<SourceRow> keys,
      @Nullable String filterSql,
      int maxBytes);

  /** Whether the column holds exact numbers, which {@link #decoder} presents as text. */
  boolean isNumeric(TableShape.Column column);

  /** Presents rows of this shape as SQL values, converting a column only when it is read. */
  Function<SourceRow, Row> decoder(TableShape table, ValueFormat format);

  /**
   * The types of these tables' columns, by {@link TableShape#sourceId}. A dropped table has none.
   */
  Map<Long, TableTypes> types(List<TableShape> tables);

  /** Presents each value as the text that a shape's client gets. */
  Function<SourceRow, Row> textDecoder(TableShape table);

  /** What a query would see now. */
  QueryState state();

  /** Reads rows in one statement, and returns the state that it saw. */
  QueryState select(TableShape table, ReadFilter filter, RowOrder order, Consumer<SourceRow> rows);

  /**
   * Encodes these columns of a row compactly. Rows give equal bytes exactly when the columns are
   * equal, whether they came from a read or from the stream. The encoding is stored.
   */
  Function<SourceRow, byte[]> identity(TableShape table, List<String> keyColumns);

  @Override
  void close();
}

package dev.sluice.replication;

import dev.sluice.plan.TableName;
import dev.sluice.replication.TrackedTable.Stage;
import dev.sluice.source.ChunkEnd;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.TableRewrittenException;
import dev.sluice.source.TableScan;
import dev.sluice.source.Visibility;
import dev.sluice.store.StoreKey;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a read going for every table that has filling definitions. Its methods are for the writer.
 */
final class Snapshots implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(2);

  private final Source source;
  private final Inbox inbox;
  private final Registry registry;
  private final Followers followers;
  private final Retractor retractor;
  private final Monitor monitor;
  private final Tuning tuning;
  private final TouchedRows touched = new TouchedRows();
  private final RecentTransactions recent = new RecentTransactions();
  private final PieceApplier pieces;

  // Checkpoints wait for reads into live buckets, so those never queue behind a deploy's.
  private final ExecutorService liveReads =
      Executors.newSingleThreadExecutor(Threads.named("live-read"));
  private final ExecutorService deployReads =
      Executors.newSingleThreadExecutor(Threads.named("deploy-read"));

  Snapshots(
      Source source,
      Inbox inbox,
      Registry registry,
      Followers followers,
      Retractor retractor,
      Journal journal,
      BatchBuilder batch,
      Monitor monitor,
      Tuning tuning) {
    this.source = source;
    this.inbox = inbox;
    this.registry = registry;
    this.followers = followers;
    this.retractor = retractor;
    this.monitor = monitor;
    this.tuning = tuning;
    this.pieces = new PieceApplier(journal, batch, touched);
  }

  /**
   * Starts the reads that are missing.
   *
   * @param untouched tables whose filling definitions have no row state yet
   */
  void startMissing(Set<TrackedTable> untouched) {
    if (!registry.isFilling()) {
      touched.clear();
      return;
    }
    long[] streamed = null;
    for (TrackedTable table : registry.tables()) {
      if (table.stage == Stage.CURRENT && !table.filling.isEmpty() && table.fill == null) {
        streamed = streamed == null ? recent.ids() : streamed;
        start(table, untouched.contains(table), streamed);
      }
    }
  }

  void streamed(StreamEvent.Begin transaction) {
    recent.add(transaction.transactionId());
  }

  void touched(TrackedTable table, StoreKey row) {
    touched.add(row);
    if (table.fill != null) {
      table.fill.isTouched = true;
    }
  }

  /**
   * Every row that the table has from now on comes through the stream, so nothing is left to read.
   */
  void truncated(TrackedTable table) {
    registry.finishFill(table, false);
  }

  /**
   * Whether the scan of a keyless table has this transaction's changes, or will have once it is
   * open.
   */
  static boolean scanIncludes(TrackedTable table, StreamEvent.Begin transaction) {
    Visibility scanned = table.fill == null ? null : table.fill.scanned;
    return scanned == null || scanned.sees(transaction.transactionId());
  }

  private void start(TrackedTable table, boolean isFirstAttempt, long[] streamed) {
    BoundTable bound = followers.bind(table, table.shape, table.filling);
    // The values held for a row serve all the table's definitions.
    bound.usedColumns.or(followers.bind(table, table.shape, table.filled).usedColumns);
    var fill = new Fill(bound, isFirstAttempt);
    table.fill = fill;
    String cursor = table.cursor;
    Executor lane = registry.anyLive(table.filling) ? liveReads : deployReads;
    lane.execute(() -> read(fill, cursor, streamed));
  }

  private void read(Fill fill, @Nullable String cursor, long[] streamed) {
    TableName name = fill.table.table.name();
    String subject = "read " + name;
    try {
      fill.throwIfCancelled();
      LOG.info("{} table {}.", cursor == null ? "Reading" : "Going on with", name);
      // Changes streamed before the definitions were added must be in what is read. The mark's own
      // commit waits for a synchronous standby, and so outlasts any that an earlier process
      // streamed.
      source.mark();
      var reader =
          new TableReader(
              fill, source, inbox, piece -> apply(fill, piece, subject), tuning.batchBytes());
      if (fill.table.table.isKeyless()) {
        try (TableScan scan = openScan(fill)) {
          reader.readWhole(scan);
        }
      } else {
        source.awaitVisible(streamed);
        reader.readChunks(cursor);
      }
    } catch (CancellationException _) {
      monitor.report(subject, List.of());
    } catch (TableRewrittenException e) {
      LOG.info("{} Starting over.", e.getMessage());
      retry(fill, subject, true, Duration.ZERO);
    } catch (RuntimeException e) {
      monitor.failed(subject, "Could not read table " + name, e);
      retry(fill, subject, false, RETRY_DELAY);
    }
  }

  /**
   * The writer opens the scan itself, so that no change passes between its state and knowing it.
   */
  private TableScan openScan(Fill fill) {
    var opened = new CompletableFuture<TableScan>();
    Threads.await(
        inbox.submit(
            0,
            () -> {
              TrackedTable table = fill.table.table;
              if (fill.isCancelled()) {
                opened.cancel(false);
                return;
              }
              if (!fill.isFirstAttempt) {
                // Counts from an earlier scan cannot be joined with this one's.
                retractor.retract(table, table.filling, false);
              }
              try {
                source.awaitVisible(recent.ids());
                TableScan scan = source.openScan(table.shape, ReadFilter.EVERYTHING);
                fill.scanned = scan.visibility();
                opened.complete(scan);
              } catch (SourceException e) {
                opened.completeExceptionally(e);
              }
            }));
    return Threads.await(opened);
  }

  private void apply(Fill fill, Fill.Piece piece, String subject) {
    monitor.report(subject, List.of());
    if (fill.isCancelled()) {
      return;
    }
    pieces.apply(fill, piece.rows());
    TrackedTable table = fill.table.table;
    ChunkEnd end = piece.end();
    if (end != null && end.next() == null) {
      LOG.info("Finished reading table {}.", table.name());
      registry.finishFill(table, !table.isKeyless() && (fill.isTouched || !fill.isFirstAttempt));
    } else if (end != null) {
      table.cursor = end.next();
      registry.saveCursor(table);
    }
  }

  private void retry(Fill fill, String subject, boolean fromStart, Duration delay) {
    Runnable restart =
        () -> {
          if (fill.isCancelled()) {
            monitor.report(subject, List.of());
            return;
          }
          TrackedTable table = fill.table.table;
          table.cursor = fromStart ? null : table.cursor;
          table.cancelFill();
          startMissing(Set.of());
        };
    CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS)
        .execute(() -> inbox.post(0, restart));
  }

  @Override
  public void close() {
    registry.tables().forEach(TrackedTable::cancelFill);
    liveReads.shutdownNow();
    deployReads.shutdownNow();
  }
}

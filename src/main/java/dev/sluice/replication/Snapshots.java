package dev.sluice.replication;

import dev.sluice.replication.TrackedTable.Stage;
import dev.sluice.source.ChunkEnd;
import dev.sluice.source.Source;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.TableRewrittenException;
import dev.sluice.source.TableScan;
import dev.sluice.source.TableShape;
import dev.sluice.source.Visibility;
import dev.sluice.store.StoreKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a read going for every table that has filling definitions. Its methods are for the writer.
 */
final class Snapshots implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(2);

  /** More would only wait for the writer. */
  private static final int MAX_READERS = 4;

  private final Source source;
  private final Inbox inbox;
  private final Registry registry;
  private final Followers followers;
  private final Retractor retractor;
  private final Monitor monitor;
  private final Tuning tuning;
  private final TouchedRows touched = new TouchedRows();
  final ReadStarter starter;
  private final PieceApplier pieces;
  private final Set<TrackedTable> failed = ConcurrentHashMap.newKeySet();

  // Checkpoints wait for reads into live buckets, so those never queue behind a deploy's.
  private final ExecutorService liveReads =
      Executors.newSingleThreadExecutor(Threads.named("live-read"));
  private final ExecutorService deployReads;
  private final int deployReaders;

  Snapshots(
      Source source,
      Inbox inbox,
      Registry registry,
      Followers followers,
      Retractor retractor,
      Journal journal,
      BatchBuilder batch,
      RowPlacer placer,
      Events events,
      Monitor monitor,
      Tuning tuning) {
    this.source = source;
    this.inbox = inbox;
    this.registry = registry;
    this.followers = followers;
    this.retractor = retractor;
    this.monitor = monitor;
    this.tuning = tuning;
    this.starter = new ReadStarter(source, inbox);
    this.pieces = new PieceApplier(journal, batch, placer, touched, events);
    int cores = Runtime.getRuntime().availableProcessors();
    deployReaders = Math.clamp(Math.min(cores, source.maxConcurrentReads() - 1), 1, MAX_READERS);
    deployReads = Executors.newFixedThreadPool(deployReaders, Threads.named("deploy-read"));
  }

  /**
   * Starts the reads that are missing.
   *
   * @param untouched tables whose filling definitions have no row state yet
   */
  void startMissing(Set<TrackedTable> untouched) {
    forgetFailures(table -> table.stage != Stage.CURRENT || table.filling.isEmpty());
    if (!registry.isFilling()) {
      touched.clear();
      return;
    }
    List<TrackedTable> filling =
        registry.tables().stream()
            .filter(table -> table.stage == Stage.CURRENT && !table.filling.isEmpty())
            .toList();

    List<TrackedTable> missing = filling.stream().filter(table -> table.fill == null).toList();
    var clearance = starter.clearanceFor(missing.stream().map(table -> table.shape).toList());
    for (TrackedTable table : missing) {
      start(
          table, untouched.contains(table), Math.max(1, deployReaders / filling.size()), clearance);
    }
  }

  void streamed(StreamEvent.Begin transaction) {
    starter.streamed(transaction);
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

  private void start(
      TrackedTable table, boolean isFirstAttempt, int maxShares, Consumer<TableShape> clearance) {
    BoundTable bound = followers.bind(table, table.shape, table.filling);
    // The values held for a row serve all the table's definitions.
    bound.usedColumns.or(followers.bind(table, table.shape, table.filled).usedColumns);
    var fill =
        new Fill(
            bound,
            table.readFilter(registry.definitions(table.filling), bound.neededColumns()),
            isFirstAttempt);
    table.fill = fill;
    List<String> cursors = List.copyOf(table.cursors);
    boolean isLive = registry.anyLive(table.filling);
    Executor lane = isLive ? liveReads : deployReads;
    lane.execute(() ->
        attempt(
            fill,
            () -> {
              clearance.accept(table.shape);
              begin(fill, cursors, isLive ? 1 : maxShares, lane);
            }));
  }

  private void begin(Fill fill, List<String> stored, int maxShares, Executor lane) {
    boolean isFresh = stored.equals(List.of(TrackedTable.START));
    LOG.info("{} table {}.", isFresh ? "Reading" : "Going on with", fill.name());

    if (fill.table.table.isKeyless()) {
      scan(fill);
      return;
    }

    List<String> cursors = isFresh && maxShares > 1 ? split(fill, maxShares) : stored;
    List<Runnable> reads = new ArrayList<>();
    for (String cursor : cursors) {
      var reader = reader(fill);
      reads.add(() -> reader.readChunks(fill.table.shape, fill.filter, cursor));
    }
    reads.stream().skip(1).forEach(read -> lane.execute(() -> attempt(fill, read)));
    reads.getFirst().run();
  }

  private void scan(Fill fill) {
    TrackedTable table = fill.table.table;
    if (!fill.isFirstAttempt) {
      // Counts from an earlier scan cannot be joined with this one's.
      inWriter(fill, () -> retractor.retract(table, table.filling, false));
    }
    try (TableScan scan = starter.openScan(table.shape, fill.filter, seen -> fill.scanned = seen)) {
      reader(fill).readWhole(scan);
    }
  }

  private List<String> split(Fill fill, int maxShares) {
    TrackedTable table = fill.table.table;
    List<String> cursors = source.split(table.shape, maxShares);
    inWriter(
        fill,
        () -> {
          table.cursors.clear();
          table.cursors.addAll(cursors);
        });
    return cursors;
  }

  private void inWriter(Fill fill, Runnable work) {
    Threads.await(
        inbox.submit(
            0,
            () -> {
              if (!fill.isCancelled()) {
                work.run();
              }
            }));
  }

  private TableReader<Fill.SelectedRow> reader(Fill fill) {
    return new TableReader<>(
        source,
        inbox,
        fill.share(monitor.meter(fill).newShare(), piece -> apply(fill, piece)),
        tuning.batchBytes());
  }

  private void attempt(Fill fill, Runnable read) {
    try {
      if (!fill.isCancelled()) {
        read.run();
      }
    } catch (CancellationException _) {
      // Whatever cancelled it decides what comes next.
    } catch (TableRewrittenException e) {
      LOG.info("{} Starting over.", e.getMessage());
      retry(fill, true, Duration.ZERO);
    } catch (RuntimeException | Error e) {
      if (fill.isCancelled()) {
        // Its writer may be gone, and no other would take the problem back.
        return;
      }
      failed.add(fill.table.table);
      monitor.failed(subject(fill.table.table), "Could not read table " + fill.name(), e);
      retry(fill, false, RETRY_DELAY);
    }
  }

  private static String subject(TrackedTable table) {
    return "read " + table.id;
  }

  private void apply(Fill fill, TableReader.Piece<Fill.SelectedRow> piece) {
    if (fill.isCancelled()) {
      return;
    }
    pieces.apply(fill, piece.rows());
    ChunkEnd end = piece.end();
    if (end == null) {
      return;
    }
    TrackedTable table = fill.table.table;
    forgetFailures(table::equals);
    table.cursors.remove(piece.cursor());
    if (end.next() != null) {
      table.cursors.add(end.next());
    }
    if (table.cursors.isEmpty()) {
      LOG.info("Finished reading table {}.", table.name());
      registry.finishFill(
          table,
          !table.isKeyless() && (fill.isTouched || !fill.isFirstAttempt || fill.table.hasEvents));
    } else {
      registry.saveProgress(table);
    }
  }

  private void forgetFailures(Predicate<TrackedTable> isOver) {
    for (TrackedTable table : List.copyOf(failed)) {
      if (isOver.test(table)) {
        failed.remove(table);
        monitor.report(subject(table), List.of());
      }
    }
  }

  private void retry(Fill fill, boolean fromStart, Duration delay) {
    Runnable restart =
        () -> {
          if (!fill.isCancelled()) {
            if (fromStart) {
              fill.table.table.readFromStart();
            }
            fill.table.table.cancelFill();
          }
          startMissing(Set.of());
        };
    inbox.postAfter(delay, restart);
  }

  @Override
  public void close() {
    registry.tables().forEach(TrackedTable::cancelFill);
    liveReads.shutdownNow();
    deployReads.shutdownNow();
  }
}

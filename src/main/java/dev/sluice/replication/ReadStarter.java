package dev.sluice.replication;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.source.ReadFilter;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.TableScan;
import dev.sluice.source.TableShape;
import dev.sluice.source.Visibility;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.springframework.util.function.SingletonSupplier;

/**
 * What a read of a table waits for, so that each change is either in what it reads or still to be
 * streamed. All the waiting is done by the reader's thread.
 */
final class ReadStarter {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(500);

  private final Source source;
  private final Inbox inbox;
  private final RecentTransactions recent = new RecentTransactions();

  ReadStarter(Source source, Inbox inbox) {
    this.source = source;
    this.inbox = inbox;
  }

  /** The writer is about to apply this transaction. */
  synchronized void streamed(StreamEvent.Begin transaction) {
    recent.add(transaction.transactionId());
  }

  /** The ids of the transactions that the writer has applied lately. */
  synchronized long[] streamedIds() {
    return recent.ids();
  }

  /** Throws while a transaction is open whose changes to the table will never be streamed. */
  void checkWriters(TableShape table) {
    checkWriters(table, source.withUnstreamedWriters(List.of(table)));
  }

  private static void checkWriters(TableShape table, Set<Long> heldBack) {
    if (heldBack.contains(table.sourceId())) {
      throw new SourceException(
          "A transaction that may have written to it before it was published is still open. The read waits for that to end.",
          null);
    }
  }

  /**
   * Does all the waiting and checking for the read of one of these tables, which follow the stream
   * already. The first call asks the source for all of them.
   */
  Consumer<TableShape> clearanceFor(List<TableShape> tables) {
    SingletonSupplier<Set<Long>> heldBack =
        SingletonSupplier.of(() -> {
          source.mark();
          awaitStreamed();
          return source.withUnstreamedWriters(tables);
        });
    return table -> checkWriters(table, heldBack.obtain());
  }

  /**
   * Waits until queries see what the writer has applied. This covers only recent transactions, so a
   * {@link Source#mark} must come first. Its own commit waits for a synchronous standby, and so
   * outlasts any other, even one that an earlier process streamed.
   */
  void awaitStreamed() {
    source.awaitVisible(streamedIds());
  }

  /**
   * Opens the scan of a keyless table while the writer pauses, so that no change passes between the
   * scan's state and the writer's knowing it. If that takes too long the writer goes on, and the
   * next attempt gets twice the time.
   *
   * @param opened is told by the writer what the scan sees, which includes all changes so far
   */
  TableScan openScan(TableShape table, ReadFilter filter, Consumer<Visibility> opened) {
    for (Duration pause = FIRST_PAUSE; ; pause = pause.multipliedBy(2)) {
      // These wait for a hidden commit and for a lock on the table, while the writer still works.
      awaitStreamed();
      source.split(table, 1);
      CompletableFuture<Optional<Visibility>> seen = pauseWriter(pause, opened);
      try {
        awaitStreamed();
        TableScan scan = source.openScan(table, filter);
        if (seen.complete(Optional.of(scan.visibility()))) {
          return scan;
        }
        scan.close();
      } finally {
        seen.complete(Optional.empty());
      }
    }
  }

  /** Returns once the writer waits for the result, which turns empty when the time is up. */
  private CompletableFuture<Optional<Visibility>> pauseWriter(
      Duration pause, Consumer<Visibility> opened) {
    var paused = new CompletableFuture<Boolean>();
    var seen = new CompletableFuture<Optional<Visibility>>();
    inbox.post(
        0,
        () -> {
          paused.complete(true);
          Threads.await(seen.completeOnTimeout(Optional.empty(), pause.toMillis(), MILLISECONDS))
              .ifPresent(opened);
        });
    Threads.await(paused);
    return seen;
  }
}

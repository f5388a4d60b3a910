package dev.sluice.replication;

import dev.sluice.source.Problem;
import dev.sluice.source.SlotStatus;
import dev.sluice.source.Source;
import dev.sluice.store.LogStore;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * Notices when nothing fails and yet nothing moves. An idle source and a dead link both send
 * nothing, so it keeps asking the source for its position, and sees whether the writer gets there.
 */
final class Watchdog implements Runnable {
  static final String SUBJECT = "stall";

  private final Source source;
  private final String slot;
  private final Inbox inbox;
  private final Journal journal;
  private final Monitor monitor;
  private final Tuning tuning;
  private final Thread writer = Thread.currentThread();

  /** To be made by the writer's thread. */
  Watchdog(
      Source source, String slot, Inbox inbox, Journal journal, Monitor monitor, Tuning tuning) {
    this.source = source;
    this.slot = slot;
    this.inbox = inbox;
    this.journal = journal;
    this.monitor = monitor;
    this.tuning = tuning;
  }

  @Override
  public void run() {
    // The question to the source may hang too, so it has a thread of its own.
    Thread prober = Threads.start("probe", this::probe);
    try {
      while (true) {
        Threads.sleep(tuning.catalogInterval().dividedBy(3));
        monitor.report(SUBJECT, findings());
      }
    } catch (CancellationException _) {
      prober.interrupt();
    }
  }

  private void probe() {
    Future<?> reached = CompletableFuture.completedFuture(true);
    try {
      while (true) {
        try {
          if (reached.isDone()) {
            reached = expectSourcesPosition();
          } else {
            // The position may lie inside a record, which only a later commit completes.
            source.mark();
          }
        } catch (CancellationException e) {
          throw e;
        } catch (RuntimeException _) {
          // If it lasts, it shows as a stall.
        }
        Threads.sleep(tuning.catalogInterval());
      }
    } catch (CancellationException _) {
      // Replication has stopped.
    }
  }

  private Future<?> expectSourcesPosition() {
    Optional<SlotStatus> status = source.slotStatus(slot);
    status.ifPresent(found -> ReplicationMetrics.RETAINED_BYTES.set(found.lagBytes()));
    return inbox.submit(
        status.map(SlotStatus::sourcePosition).orElse(0L),
        () -> {
          journal.settled();
          monitor.followed();
        });
  }

  private List<Problem> findings() {
    if (monitor.quietFor().compareTo(tuning.stall()) >= 0) {
      return List.of(new Problem(true, "Replication has stalled: " + cause() + "."));
    }
    if (monitor.heldFor().compareTo(tuning.stall()) >= 0) {
      return List.of(
          new Problem(true, "Clients get no new checkpoints until " + monitor.heldUntil() + "."));
    }
    return List.of();
  }

  /** Where the writer is stuck tells which side it waits for, at no cost while all is well. */
  private String cause() {
    List<String> classes =
        Arrays.stream(writer.getStackTrace()).map(StackTraceElement::getClassName).toList();
    if (classes.stream().anyMatch(name -> name.startsWith(Source.class.getPackageName()))) {
      return "a statement on the source has not finished. Look for locks and open transactions there";
    }
    return classes.contains(Journal.class.getName())
            || classes.stream().anyMatch(name -> name.startsWith(LogStore.class.getPackageName()))
        ? "the storage database has not answered. Look for locks or a full disk there"
        : "the change stream is silent, though the source has moved on or cannot be reached";
  }
}

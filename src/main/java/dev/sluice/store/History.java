package dev.sluice.store;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers the newest commit that this process has seen, and records a rewind in the store if that
 * no longer has it: a backup was restored, or a standby that lagged was promoted.
 */
final class History {
  private static final Logger LOG = LoggerFactory.getLogger(History.class);

  private final LeasedStore store;
  private final StoreListener listener;
  private volatile Head seen = Head.NONE;

  History(LeasedStore store, StoreListener listener) {
    this.store = store;
    this.listener = listener;
  }

  Head seen() {
    return seen;
  }

  /** Reads the newest commit. It follows all that were seen, or else a recorded rewind. */
  Head.WithProgress check() {
    while (true) {
      Head before = seen;
      Head.WithProgress now = store.readHead();
      if (follows(now.head(), before)) {
        saw(now.head());
        return now;
      }
      recordRewind(
          now.progress(),
          now.head().rewoundAt(),
          "it lacks commit %d, which this process has seen".formatted(before.sequence()));
    }
  }

  private boolean follows(Head now, Head before) {
    if (now.rewoundAt() != before.rewoundAt()) {
      return now.rewoundAt() > before.rewoundAt();
    }
    return before.sequence() == 0
        || (now.sequence() >= before.sequence()
            && (now.term() == before.term() || terms().made(before.term(), before.sequence())));
  }

  Terms terms() {
    return new Terms(store.document(Terms.DOCUMENT).orElse(""));
  }

  /** Does nothing if the store has had a commit or a rewind since these were read. */
  void recordRewind(Progress progress, long rewoundAt, String evidence) {
    // Nobody knows how far the lost op ids went, but they grow more slowly than the microseconds.
    long firstFreeOp =
        LongStream.of(
                    ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()),
                    progress.lastOp(),
                    rewoundAt,
                    seen.rewoundAt())
                .max()
                .orElseThrow()
            + 1;
    if (store.writeRewind(progress.sequence(), rewoundAt, firstFreeOp)) {
      LOG.error("The storage database has gone back to an earlier state: {}.", evidence);
    }
  }

  /** Listeners have heard of a rewind by the time that any call which finds it returns. */
  synchronized void saw(Head head) {
    Head before = seen;
    if (head.rewoundAt() > before.rewoundAt()) {
      seen = head;
      listener.rewound();
    } else if (head.rewoundAt() == before.rewoundAt() && head.sequence() > before.sequence()) {
      seen = head;
    }
  }

  /**
   * Makes a read that the store refuses unless its newest commit is of the same term as the given
   * one, and no older. Otherwise stale grants could be joined with newer rows from a cache.
   */
  <T> T read(long asOfOp, Function<Head, T> read) {
    for (Head head = seen; asOfOp >= head.rewoundAt(); head = seen) {
      try {
        return read.apply(head);
      } catch (BehindHorizonException e) {
        Head now = check().head();
        if (now.term() == head.term() && now.rewoundAt() == head.rewoundAt()) {
          throw e;
        }
      }
    }
    throw new BehindHorizonException(asOfOp);
  }
}

package dev.sluice.replication;

import dev.sluice.source.Source;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.TableShape;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Tells when an inserted row may still have state, because DDL has removed an earlier row with its
 * key. To overwrite that state would leave the earlier row in its buckets and lookups for ever.
 *
 * <p>The stream describes a table anew after any DDL on it. So each description is in doubt until a
 * survey that began after it has taken effect.
 */
final class Redescriptions {
  private record Description(TableShape shape, long settledBySurvey) {}

  private final Runnable wantSurvey;

  /** By table. Keys are weak, so that those of dropped tables go. */
  private final Map<TrackedTable, Description> descriptions = new WeakHashMap<>();

  private final AtomicLong begun = new AtomicLong();
  private final AtomicReference<StreamEvent.@Nullable Begin> latest = new AtomicReference<>();
  private volatile long inEffect;

  Redescriptions(Runnable wantSurvey) {
    this.wantSurvey = wantSurvey;
  }

  /** For the writer only. */
  @SuppressWarnings("ReferenceEquality") // An equal shape that was sent again is another instance.
  boolean isInDoubt(TrackedTable table, TableShape shape, StreamEvent.Begin transaction) {
    if (table.stage != TrackedTable.Stage.CURRENT) {
      return true;
    }
    Description known = descriptions.get(table);
    if (known != null && known.shape() == shape) {
      return inEffect < known.settledBySurvey();
    }
    latest.set(transaction);
    descriptions.put(table, new Description(shape, begun.get() + 1));
    wantSurvey.run();
    return true;
  }

  /** Runs a survey, which must have taken effect when it returns. */
  void settleBy(Source source, Runnable survey) {
    long number = begun.incrementAndGet();
    StreamEvent.Begin transaction = latest.getAndSet(null);
    if (transaction != null) {
      source.awaitVisible(new long[] {transaction.transactionId()});
    }
    survey.run();
    inEffect = number;
  }
}

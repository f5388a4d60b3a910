package dev.sluice.replication;

import dev.sluice.source.SourceException;
import dev.sluice.store.FencedException;
import dev.sluice.store.Progress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Tells when writers keep failing at one place in the stream, though both databases answer. The
 * change there may be one that the running plan cannot get past, and a new plan waits behind it.
 */
final class Impasse {
  private static final int MIN_FAILURES = 3;

  private record Place(long position, long partialChanges) {}

  private final Duration patience;
  private @Nullable Place place;
  private long since;
  private int failures;

  Impasse(Duration patience) {
    this.patience = patience;
  }

  /** A writer starts from this progress. Returns whether the earlier ones were stuck there. */
  boolean startsFrom(Progress stored) {
    var now = new Place(stored.position(), stored.partialChanges());
    if (!now.equals(place)) {
      place = now;
      failures = 0;
    }
    return isReached();
  }

  /** {@code wasLeading} is false if the store did not even give out the lease. */
  void failed(Throwable cause, boolean wasLeading) {
    if (!wasLeading || cause instanceof SourceException || cause instanceof FencedException) {
      failures = 0;
    } else if (failures++ == 0) {
      since = System.nanoTime();
    }
  }

  boolean isReached() {
    return failures >= MIN_FAILURES && System.nanoTime() - since >= patience.toNanos();
  }
}

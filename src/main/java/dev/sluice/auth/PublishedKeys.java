package dev.sluice.auth;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/**
 * The cached keys of one JWKS URI. Downloads run in the background, one at a time, and are rationed
 * because anyone can ask for one with a made-up key id.
 */
final class PublishedKeys {
  private static final Logger LOG = LoggerFactory.getLogger(PublishedKeys.class);

  private static final Duration FRESH = Duration.ofMinutes(5);
  private static final Duration USABLE = Duration.ofHours(1);
  private static final Duration RATION = Duration.ofMinutes(1);
  private static final int BURST = 10;

  private final Callable<List<VerificationKey>> endpoint;
  private final InstantSource clock;
  private List<VerificationKey> keys = List.of();
  private Instant fetchedAt = Instant.EPOCH;

  /** When the downloads so far would have ended, had each taken a whole ration. */
  private Instant spentUntil = Instant.EPOCH;

  private CompletableFuture<?> download = CompletableFuture.completedFuture(true);

  PublishedKeys(Callable<List<VerificationKey>> endpoint, InstantSource clock) {
    this.endpoint = endpoint;
    this.clock = clock;
  }

  /** Empty if the keys have not been read, or too long ago. */
  synchronized Optional<List<VerificationKey>> cached() {
    return isOlderThan(USABLE) ? Optional.empty() : Optional.of(keys);
  }

  synchronized void refreshIfStale() {
    if (isOlderThan(FRESH)) {
      refresh();
    }
  }

  private boolean isOlderThan(Duration age) {
    return clock.instant().isAfter(fetchedAt.plus(age));
  }

  /** Starts a download, unless one is running or the ration is used up. */
  synchronized void refresh() {
    Instant now = clock.instant();
    if (download.isDone() && !spentUntil.isAfter(now.plus(RATION.multipliedBy(BURST - 1)))) {
      spentUntil = (spentUntil.isAfter(now) ? spentUntil : now).plus(RATION);
      download = CompletableFuture.runAsync(this::fetch, Thread::startVirtualThread);
    }
  }

  /** Completes when the latest download has ended, well or not. */
  synchronized CompletableFuture<?> download() {
    return download;
  }

  private void fetch() {
    try {
      List<VerificationKey> fetched = endpoint.call();
      synchronized (this) {
        keys = fetched;
        fetchedAt = clock.instant();
      }
    } catch (Exception e) {
      Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
      LOG.warn("Cannot read the keys at {}: {}", endpoint, cause.toString());
    }
  }
}

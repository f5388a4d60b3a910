package dev.sluice.sync;

import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Says when a client is told how long its token has left: regularly, which keeps proxies from
 * closing the stream and reveals a client that has gone; shortly before the end, so that it fetches
 * a new token; and at the end. Times are epoch milliseconds.
 */
final class ExpiryNotices {
  private static final int WARNING_MILLIS = 20_000;
  private static final int MIN_INTERVAL_MILLIS = 18_000;
  private static final int MAX_INTERVAL_MILLIS = 22_000;

  private final long expiresAt;
  private long dueAt;

  /**
   * None is due at the start, or a client with short-lived tokens would reconnect without pause.
   */
  ExpiryNotices(long now, long expiresAt) {
    this.expiresAt = expiresAt;
    schedule(now);
  }

  long dueAt() {
    return dueAt;
  }

  /** The seconds to announce, if a notice is due. After 0, the stream must end. */
  OptionalInt take(long now) {
    if (now < dueAt) {
      return OptionalInt.empty();
    }
    schedule(now);
    return OptionalInt.of(Math.clamp(Math.ceilDiv(expiresAt - now, 1000), 0, Integer.MAX_VALUE));
  }

  private void schedule(long now) {
    long warnAt = expiresAt - WARNING_MILLIS;
    dueAt =
        now < warnAt
            ? Math.min(
                warnAt,
                now + ThreadLocalRandom.current().nextInt(MIN_INTERVAL_MILLIS, MAX_INTERVAL_MILLIS))
            : expiresAt;
  }
}

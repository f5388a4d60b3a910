package dev.sluice.admin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Whether a database works. Anyone may ask, so callers share one check at a time, and the answer
 * holds none of the database's own words, which name hosts, roles and tables.
 */
final class DatabaseHealth implements HealthIndicator {
  private static final Duration REUSE = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final Health down;
  private final AsyncLoadingCache<Runnable, Health> latest;
  private final Runnable check;

  DatabaseHealth(Runnable check, String failure) {
    this.check = check;
    down = Health.down().withDetail("error", failure).build();
    latest =
        Caffeine.newBuilder()
            .expireAfterWrite(REUSE)
            .executor(Thread::startVirtualThread)
            .buildAsync(this::run);
  }

  @Override
  public Health health() {
    return latest
        .get(check)
        .copy()
        .completeOnTimeout(down, PATIENCE.toMillis(), MILLISECONDS)
        .join();
  }

  private Health run(Runnable attempt) {
    try {
      attempt.run();
      return Health.up().build();
    } catch (RuntimeException _) {
      return down;
    }
  }
}

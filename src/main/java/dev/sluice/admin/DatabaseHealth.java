package dev.sluice.admin;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.source.SourceException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.core.NestedExceptionUtils;

/** A check that asks a database. Anyone may set it off, so callers share one at a time. */
final class DatabaseHealth implements HealthIndicator {
  private static final Duration REUSE = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofSeconds(3);
  private static final Health NO_ANSWER =
      down("The database has not answered in " + PATIENCE.toSeconds() + " s.");

  private final AsyncLoadingCache<Supplier<Health>, Health> latest =
      Caffeine.newBuilder()
          .expireAfterWrite(REUSE)
          .executor(Thread::startVirtualThread)
          .buildAsync(DatabaseHealth::run);
  private final Supplier<Health> check;

  DatabaseHealth(Supplier<Health> check) {
    this.check = check;
  }

  @Override
  public Health health() {
    return latest
        .get(check)
        .copy()
        .completeOnTimeout(NO_ANSWER, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private static Health run(Supplier<Health> check) {
    try {
      return check.get();
    } catch (SourceException e) {
      return down(String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      return down(String.valueOf(NestedExceptionUtils.getMostSpecificCause(e).getMessage()));
    }
  }

  private static Health down(String error) {
    return Health.down().withDetail("error", error).build();
  }
}

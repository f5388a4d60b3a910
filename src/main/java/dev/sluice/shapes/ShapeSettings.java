package dev.sluice.shapes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.store.Sha256;
import java.security.MessageDigest;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How the shape API is set up.
 *
 * @param secret what every request must carry
 * @param max the most shapes kept; beyond it the least recently used are dropped
 * @param longPoll how long a live request waits for a change
 */
public record ShapeSettings(String secret, int max, boolean allowDeletion, Duration longPoll) {
  public static final int DEFAULT_MAX = 100_000;
  public static final Duration DEFAULT_LONG_POLL = Duration.ofSeconds(20);

  /** Compares digests, so that the time taken reveals nothing about the secret. */
  boolean accepts(@Nullable String offered) {
    return offered != null
        && MessageDigest.isEqual(
            Sha256.of(offered.getBytes(UTF_8)), Sha256.of(secret.getBytes(UTF_8)));
  }

  @Override
  public String toString() {
    return "up to " + max + " shapes";
  }
}

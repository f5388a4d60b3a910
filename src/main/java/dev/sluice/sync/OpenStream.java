package dev.sluice.sync;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One client's stream, as operators see it. Its connection writes, and any thread may read. */
public final class OpenStream {
  private final Device device;
  private final Instant openedAt = Instant.now();
  private volatile int buckets;
  private volatile long behindSinceMillis;

  OpenStream(Device device) {
    this.device = device;
  }

  void fellBehind() {
    if (behindSinceMillis == 0) {
      behindSinceMillis = System.currentTimeMillis();
    }
  }

  void sent(int bucketCount, boolean complete) {
    buckets = bucketCount;
    if (complete) {
      behindSinceMillis = 0;
    }
  }

  public String user() {
    return device.user();
  }

  public @Nullable String client() {
    return device.client();
  }

  public Instant openedAt() {
    return openedAt;
  }

  public int buckets() {
    return buckets;
  }

  /** How long it has been working towards a checkpoint without completing one. */
  public Duration behind() {
    long since = behindSinceMillis;
    return Duration.ofMillis(since == 0 ? 0 : Math.max(0, System.currentTimeMillis() - since));
  }
}

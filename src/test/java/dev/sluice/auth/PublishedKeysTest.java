package dev.sluice.auth;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/**
 * On a clock that the test moves. Each download gives one key, whose id is the download's number.
 */
class PublishedKeysTest {
  private final AtomicInteger downloads = new AtomicInteger();
  private final Semaphore answers = new Semaphore(1000);
  private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private volatile boolean failing;
  private final PublishedKeys keys = new PublishedKeys(this::download, () -> now);

  private List<VerificationKey> download() throws IOException {
    String id = "" + downloads.incrementAndGet();
    answers.acquireUninterruptibly();
    if (failing) {
      throw new IOException("Down");
    }
    return List.of(VerificationKey.parse(Map.of("kty", "oct", "k", "YWJj", "kid", id), 1));
  }

  @Test
  void refreshesAfterFiveMinutesAndServesTheOldKeysMeanwhile() {
    assertThat(idAfter(0)).isEqualTo("1");
    assertThat(idAfter(300)).isEqualTo("1");

    answers.drainPermits();
    now = now.plusSeconds(1);
    keys.refreshIfStale();
    keys.refreshIfStale();
    assertThat(id()).isEqualTo("1");

    answers.release(10);
    assertThat(idAfter(0)).isEqualTo("2");
    assertThat(downloads).hasValue(2);
  }

  @Test
  void keepsKeysThroughAnOutageForAnHour() {
    idAfter(0);
    failing = true;
    assertThat(idAfter(3600)).isEqualTo("1");
    assertThat(idAfter(1)).isEqualTo("none");

    failing = false;
    assertThat(idAfter(0)).isEqualTo("4");
  }

  @Test
  void allowsABurstOfTenAndThenOneAMinute() {
    assertThat(downloadsInBurstAfter(0)).isEqualTo(10);
    assertThat(downloadsInBurstAfter(59)).isZero();
    assertThat(downloadsInBurstAfter(1)).isEqualTo(1);
    assertThat(downloadsInBurstAfter(86_400)).isEqualTo(10);
  }

  private int downloadsInBurstAfter(int seconds) {
    now = now.plusSeconds(seconds);
    for (int i = 0; i < 30; i++) {
      keys.refresh();
      keys.download().join();
    }
    return downloads.getAndSet(0);
  }

  private String idAfter(int seconds) {
    now = now.plusSeconds(seconds);
    keys.refreshIfStale();
    keys.download().join();
    return id();
  }

  private String id() {
    return keys.cached().map(found -> found.getFirst().id()).orElse("none");
  }
}

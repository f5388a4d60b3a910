package dev.sluice.sync;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExpiryNoticesTest {
  @Test
  void keepsALongStreamAliveThenWarnsThenEnds() {
    List<Integer> seconds = notices(300_000);

    assertThat(seconds.getFirst()).isBetween(278, 282);
    assertThat(seconds).endsWith(20, 0);
    for (int i = 1; i < seconds.size(); i++) {
      assertThat(seconds.get(i - 1) - seconds.get(i)).isBetween(0, 22);
    }
  }

  @Test
  void doesNotWarnOfATokenThatWasShortFromTheStart() {
    assertThat(notices(25_000)).containsExactly(20, 0);
    assertThat(notices(15_000)).containsExactly(0);
  }

  private static List<Integer> notices(long lifetimeMillis) {
    var notices = new ExpiryNotices(0, lifetimeMillis);
    List<Integer> seconds = new ArrayList<>();
    while (!seconds.contains(0)) {
      assertThat(notices.take(notices.dueAt() - 1)).isEmpty();
      seconds.add(notices.take(notices.dueAt()).orElseThrow());
    }
    return seconds;
  }
}

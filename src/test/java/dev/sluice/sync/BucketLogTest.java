package dev.sluice.sync;

import static dev.sluice.store.TestBatch.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.store.BehindHorizonException;
import dev.sluice.store.ChunkHeader;
import dev.sluice.sync.BucketLog.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BucketLogTest {
  /** The plain way to a span. */
  static Span span(List<ChunkHeader> all, long afterOp, long upToOp) {
    List<ChunkHeader> covered = all.stream().filter(header -> header.lastOp() <= upToOp).toList();
    return new Span(
        covered.stream().mapToLong(ChunkHeader::count).sum(),
        covered.stream().mapToInt(ChunkHeader::checksum).sum(),
        covered.stream().filter(header -> header.lastOp() > afterOp).toList());
  }

  @Test
  void givesNoSpanToACheckpointThatCompactionHasPassed() {
    var log = new BucketLog();
    log.prepend(
        List.of(
            new ChunkHeader(key(1, "b"), 1, 2, 2, 7, 10, 0, 4, false),
            new ChunkHeader(key(1, "b"), 5, 8, 4, 7, 10, 0, 0, false)));

    assertThatThrownBy(() -> log.span(0, 3)).isInstanceOf(BehindHorizonException.class);
    assertThat(log.span(0, 4).count()).isEqualTo(2);
    assertThatThrownBy(() -> log.span(0, 6)).isInstanceOf(BehindHorizonException.class);
    assertThat(log.span(0, 8).count()).isEqualTo(6);
  }

  @Test
  void givesTheRightSpanOrNoneHoweverItWasLoadedAndTrimmed() {
    for (int seed = 0; seed < 200; seed++) {
      var random = new Random(seed);
      List<ChunkHeader> all = new ArrayList<>();
      for (int op = 1; op < 60; op += 3) {
        all.add(new ChunkHeader(key(1, "b"), op, op + 1, 2, random.nextInt(), 10, 0, 0, false));
      }
      int history = random.nextInt(all.size());
      int loadedAt = random.nextInt(history, all.size());
      var log = new BucketLog();
      for (int i = history; i < all.size(); i++) {
        if (i == loadedAt) {
          log.prepend(all.subList(0, history));
        }
        log.append(all.get(i));
        log.trim(8);
      }

      assertThat(log.size()).isLessThanOrEqualTo(8);
      assertThat(log.span(48, 60)).as("seed %d", seed).isNotNull();
      for (int i = 0; i < 30; i++) {
        int upTo = 3 * random.nextInt(21);
        int after = random.nextInt(upTo + 1);
        assertThat(log.span(after, upTo)).as("seed %d", seed).isIn(null, span(all, after, upTo));
      }
    }
  }
}

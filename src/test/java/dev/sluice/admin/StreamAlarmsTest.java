package dev.sluice.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.replication.ReplicationStatus;
import dev.sluice.source.Problem;
import dev.sluice.source.SlotStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamAlarmsTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0, none",
    "299, 299, none",
    ", 0, none",
    "300, 0, warning",
    "0, 899, warning",
    "900, 0, fatal",
    ", 900, fatal"
  })
  void stalenessIsTheLongerOfSilenceAndLag(Long silentSeconds, long lagSeconds, String level) {
    Instant now = Instant.now();
    var status =
        new ReplicationStatus(
            ReplicationStatus.State.STREAMING,
            List.of(),
            Duration.ofSeconds(lagSeconds),
            List.of(),
            silentSeconds == null ? null : now.minusSeconds(silentSeconds),
            null);

    assertThat(level(StreamAlarms.staleness(status, now))).isEqualTo(level);
  }

  @ParameterizedTest
  @CsvSource({"501, 1000, none", "500, 1000, warning", "0, 1000, warning", "0, 0, warning"})
  void halfTheWalBudgetIsAWarning(long left, long max, String level) {
    var slot = new SlotStatus(1, 1, 0, "reserved", new SlotStatus.Budget(left, max));

    assertThat(level(StreamAlarms.walBudget(slot))).isEqualTo(level);
  }

  private static String level(Optional<Problem> alarm) {
    return alarm.map(problem -> ReportedError.of(problem).level()).orElse("none");
  }
}

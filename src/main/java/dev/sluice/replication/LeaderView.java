package dev.sluice.replication;

import dev.sluice.replication.ReplicationStatus.State;
import dev.sluice.source.Problem;
import dev.sluice.store.LeaderReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** How replication is doing, for a process that does not lead. The lease carries the news. */
final class LeaderView {
  /** Longer than any takeover. */
  private static final Duration PATIENCE = Duration.ofSeconds(12);

  private static final int MAX_PROBLEMS = 50;

  private volatile ReplicationStatus reported =
      new ReplicationStatus(State.STANDBY, List.of(), Duration.ZERO, List.of(), null, null);
  private volatile long ledAt = System.nanoTime();

  /** The leader's side: its status as a report. */
  static String report(ReplicationStatus status) {
    List<Problem> worst =
        status.problems().stream()
            .sorted(Comparator.comparing(Problem::fatal).reversed())
            .limit(MAX_PROBLEMS)
            .toList();
    return Documents.write(status.with(status.state(), worst, status.lag()));
  }

  void hear(LeaderReport report) {
    if (!report.text().isEmpty()) {
      reported = Documents.read(report.text(), ReplicationStatus.class);
    }
    if (report.isHeld()) {
      noteLed();
    }
  }

  void noteLed() {
    ledAt = System.nanoTime();
  }

  ReplicationStatus status() {
    ReplicationStatus last = reported;
    Duration unled = Duration.ofNanos(System.nanoTime() - ledAt);
    if (unled.compareTo(PATIENCE) < 0) {
      return last.with(State.STANDBY, last.problems(), last.lag());
    }
    List<Problem> problems = new ArrayList<>(last.problems());
    problems.add(
        new Problem(
            true, "No process is replicating. Check that one runs with the role sync or unified."));
    return last.with(State.STANDBY, problems, unled);
  }
}

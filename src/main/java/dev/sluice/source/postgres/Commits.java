package dev.sluice.source.postgres;

import dev.sluice.source.QueryState;
import dev.sluice.source.SourceException;
import dev.sluice.source.Visibility;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** Relates what queries see to the order of commits. */
final class Commits {
  private static final Duration MAX_WAIT = Duration.ofSeconds(30);
  private static final long MAX_PAUSE_MILLIS = 100;

  private final Connections connections;

  Commits(Connections connections) {
    this.connections = connections;
  }

  long mark() {
    try (Session session = connections.open()) {
      // A transactional message is flushed by its commit; any other waits for the WAL writer.
      return session
          .query(
              "SELECT pg_logical_emit_message(true, 'sluice', '') - '0/0'", row -> row.getLong(1))
          .getFirst();
    }
  }

  void awaitVisible(long[] transactionIds) {
    long deadline = System.nanoTime() + MAX_WAIT.toNanos();
    for (long pause = 1;
        !areVisible(transactionIds);
        pause = Math.min(2 * pause, MAX_PAUSE_MILLIS)) {
      if (System.nanoTime() - deadline > 0) {
        throw new SourceException(
            "A committed transaction is still hidden from queries after %d s. Check the source's synchronous standbys."
                .formatted(MAX_WAIT.toSeconds()),
            null);
      }
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new SourceException("Interrupted while waiting for a commit to become visible.", e);
      }
    }
  }

  private boolean areVisible(long[] transactionIds) {
    if (transactionIds.length == 0) {
      return true;
    }
    try (Session session = connections.open()) {
      return Arrays.stream(transactionIds).allMatch(visibility(session)::sees);
    }
  }

  /** What the session's snapshot sees, in the 32-bit ids that the stream uses. */
  static Visibility visibility(Session session) {
    return state(session).visibility();
  }

  static QueryState state(Session session) {
    return session
        .query(
            "SELECT pg_current_snapshot()::text, pg_current_wal_insert_lsn() - '0/0'",
            row -> {
              String[] parts = row.getString(1).split(":", -1);
              List<Long> running =
                  parts[2].isEmpty()
                      ? List.of()
                      : Arrays.stream(parts[2].split(",")).map(Long::valueOf).toList();
              return new QueryState(
                  Long.parseLong(parts[0]), Long.parseLong(parts[1]), running, row.getLong(2));
            })
        .getFirst();
  }
}

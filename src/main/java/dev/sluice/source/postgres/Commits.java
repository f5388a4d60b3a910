package dev.sluice.source.postgres;

import dev.sluice.source.QueryState;
import dev.sluice.source.SourceException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Relates what queries see to the order of commits. */
final class Commits {
  private static final Duration MAX_WAIT = Duration.ofSeconds(30);
  private static final long MAX_PAUSE_MILLIS = 100;

  private final Connections connections;

  Commits(Connections connections) {
    this.connections = connections;
  }

  long mark() {
    // A transactional message is flushed by its commit; any other waits for the WAL writer.
    return connections
        .query("SELECT pg_logical_emit_message(true, 'sluice', '') - '0/0'", row -> row.getLong(1))
        .getFirst();
  }

  void awaitVisible(long[] transactionIds) {
    if (!unfinishedAfter(MAX_WAIT, transactionIds).isEmpty()) {
      throw new SourceException(
          "A committed transaction is still hidden from queries after %d s. Check the source's synchronous standbys."
              .formatted(MAX_WAIT.toSeconds()),
          null);
    }
  }

  /** Waits this long at most for the transactions to finish, and returns those that have not. */
  Set<Long> unfinishedAfter(Duration maxWait, long[] transactionIds) {
    long deadline = System.nanoTime() + maxWait.toNanos();
    Set<Long> unfinished = new HashSet<>(Arrays.stream(transactionIds).boxed().toList());
    for (long pause = 0;
        !unfinished.isEmpty() && System.nanoTime() - deadline < 0;
        pause = Math.clamp(2 * pause, 1, MAX_PAUSE_MILLIS)) {
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new SourceException("Interrupted while waiting for a transaction to finish.", e);
      }
      unfinished.removeIf(state().visibility()::sees);
    }
    return unfinished;
  }

  QueryState state() {
    try (Session session = connections.open()) {
      return state(session);
    }
  }

  /** What the session's snapshot sees. */
  static QueryState state(Session session) {
    return session
        .query(
            "SELECT pg_current_snapshot()::text, pg_current_wal_insert_lsn() - '0/0'",
            row -> parse(row.getString(1), row.getLong(2)))
        .getFirst();
  }

  /** Reads the text of a pg_snapshot. */
  static QueryState parse(String snapshot, long position) {
    String[] parts = snapshot.split(":", -1);
    List<Long> running =
        parts[2].isEmpty()
            ? List.of()
            : Arrays.stream(parts[2].split(",")).map(Long::valueOf).toList();
    return new QueryState(Long.parseLong(parts[0]), Long.parseLong(parts[1]), running, position);
  }
}

package dev.sluice.oracle;

/** A client whose every step is judged against the history. */
interface Follower extends AutoCloseable {
  /** Whether it holds the state of this tick or of a later one. */
  boolean hasReached(int tick);

  /** Throws if it has ever been given anything wrong. */
  void throwIfFailed();

  /** Connects, and resumes from what it holds. */
  void connect();

  /** Disconnects. */
  @Override
  void close();
}

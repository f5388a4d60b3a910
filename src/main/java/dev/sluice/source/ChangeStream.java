package dev.sluice.source;

import org.jspecify.annotations.Nullable;

/** Whole transactions in commit order. Stays connected however long its reader pauses. */
public interface ChangeStream extends AutoCloseable {
  /** The next event, or null if none came within about a millisecond. For one thread only. */
  @Nullable StreamEvent poll();

  /** Lets the source forget everything up to this position. From any thread; does not block. */
  void confirm(long position);

  @Override
  void close();
}

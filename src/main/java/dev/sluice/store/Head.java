package dev.sluice.store;

/**
 * The store's newest commit. No other history of the store has the same term and sequence number.
 *
 * @param term the fencing token of the leader that made it, or 0 if none is recorded
 * @param rewoundAt see {@link LogStore#rewoundAt}
 */
public record Head(long term, long sequence, long rewoundAt) {
  static final Head NONE = new Head(0, 0, 0);

  /** The head and the progress, from one read. */
  public record WithProgress(Head head, Progress progress) {}
}

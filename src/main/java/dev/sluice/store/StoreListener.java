package dev.sluice.store;

import java.util.List;

/** Hears of writes to the store. Calls must return quickly. */
public interface StoreListener {
  /** This process has made a commit, which stored these chunks. Called in commit order. */
  default void committed(Commit commit, List<Chunk> chunks) {}

  /**
   * Another process may have made commits. Also called after notifications may have been missed.
   */
  default void committedElsewhere() {}

  /** {@link LogStore#rewoundAt} has changed. Nothing that was read before is of any use. */
  default void rewound() {}

  /** A plan may have been saved. Also called after notifications may have been missed. */
  default void planSaved() {}

  /** A write checkpoint may be pending. Also called after notifications may have been missed. */
  default void writeCheckpointRequested() {}

  /** A request may be in the queue. Also called after notifications may have been missed. */
  default void requestQueued() {}

  /**
   * Some process has replaced chunks of this bucket. Only a hint: a call may be late or missing.
   */
  default void compacted(StoreKey bucket) {}
}

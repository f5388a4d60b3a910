package dev.sluice.replication;

import java.util.Optional;

/** What serving needs to know of the source before it hands out a store's data. */
public interface Admission {
  /** Why this process must not use the store, for operators. Returns at once. */
  Optional<String> refusal();

  /**
   * Asks the source whether the newest checkpoint holds all that the slot was ever told is stored.
   * False if it does not, or if the source gives no answer within a few seconds.
   */
  boolean isLevel();
}

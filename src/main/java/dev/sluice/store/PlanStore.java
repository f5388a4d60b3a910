package dev.sluice.store;

import java.util.Optional;

/** Keeps every deployed sync config with its compiled plan. Any process may write to it. */
public interface PlanStore {
  /** Stores a plan under the next version, starting at 1, and tells every {@link StoreListener}. */
  StoredPlan save(String content, String planJson);

  /**
   * As {@link #save}, but stores nothing, and is empty, unless {@code latestVersion} is still the
   * newest.
   *
   * @param rebuilds whether it starts a new {@link StoredPlan#generation}
   */
  Optional<StoredPlan> saveAfter(
      int latestVersion, boolean rebuilds, String content, String planJson);

  Optional<StoredPlan> find(int version);

  /** The newest version, or 0 if nothing has been deployed. */
  int latestVersion();
}

package dev.sluice.admin;

import dev.sluice.replication.Deployments;
import dev.sluice.store.StoredPlan;
import dev.sluice.sync.ApiException;
import java.util.Optional;

/** The version that is served, and the one that is being filled. */
record Versions(Optional<StoredPlan> active, Optional<StoredPlan> next) {
  static Versions of(Deployments deployments) {
    // In the other order, a switch between the reads would show the old version with no next one.
    Optional<StoredPlan> next = deployments.next();
    Optional<StoredPlan> active = deployments.active();
    int served = active.map(StoredPlan::version).orElse(0);
    return new Versions(active, next.filter(plan -> plan.version() > served));
  }

  StoredPlan requireActive() {
    return active.orElseThrow(
        () -> new ApiException(422, "PSYNC_S4104", "No active sync config", null));
  }
}

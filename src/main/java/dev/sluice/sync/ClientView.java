package dev.sluice.sync;

import static java.util.Objects.requireNonNull;

import dev.sluice.plan.run.SyncRequest;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.StoreKey;
import dev.sluice.sync.BucketLog.Span;
import dev.sluice.sync.Entitlements.Entitlement;
import dev.sluice.sync.Entitlements.Grant;
import dev.sluice.sync.WatchIndex.Changes;
import dev.sluice.sync.WatchIndex.Watch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The buckets that one client has been told of, from which each next round is worked out. Unless
 * the list itself may have changed, that costs only the buckets that were touched.
 */
final class ClientView {
  private final SyncRequest request;
  private final Device device;
  private final Entitlements entitlements;
  private final BucketLogs logs;
  private final Watch watch;

  private final Map<StoreKey, ClientBucket> buckets = new HashMap<>();
  private Map<String, Long> resumeAfter;
  private Set<StoreKey> lookups = Set.of();
  private ConfirmedWrites confirmed = ConfirmedWrites.NONE;
  private Checkpoint announced = Checkpoint.NONE;
  private int mostUrgentPriority;

  /** The buckets still owed from a round that has not been completed, or null if it has. */
  private @Nullable Map<StoreKey, ClientBucket> unfinished;

  ClientView(
      SyncRequest request,
      Device device,
      Map<String, Long> resumeAfter,
      Entitlements entitlements,
      BucketLogs logs,
      Watch watch) {
    this.request = request;
    this.device = device;
    this.resumeAfter = resumeAfter;
    this.entitlements = entitlements;
    this.logs = logs;
    this.watch = watch;
  }

  int size() {
    return buckets.size();
  }

  boolean isComplete() {
    return unfinished == null;
  }

  /**
   * Works out the next round, if the client needs one, and counts it as announced. If a read fails,
   * the view stays as it was.
   */
  Optional<Round> advance(Changes changes) {
    Checkpoint checkpoint = changes.checkpoint();
    Entitlement entitlement =
        changes.everything() || !Collections.disjoint(lookups, changes.keys())
            ? entitlements.resolve(request, checkpoint)
            : null;
    Map<StoreKey, Grant> affected =
        entitlement == null ? affectedOfHeld(changes) : affectedOf(entitlement, changes);
    Map<StoreKey, Long> positions = HashMap.newHashMap(affected.size());
    affected.forEach((key, grant) -> positions.put(key, position(key, grant, checkpoint)));
    Map<StoreKey, Span> spans = logs.spans(positions, checkpoint.op());

    long confirmedBefore = confirmed.number();
    if (changes.everything() || !Collections.disjoint(changes.keys(), confirmed.keys())) {
      confirmed = entitlements.confirmedWrites(device, checkpoint);
    }

    boolean whole = checkpoint.layout() != announced.layout();
    var round =
        new Round(
            checkpoint.op(),
            confirmed.number(),
            whole ? requireNonNull(entitlement).streams() : null,
            new ArrayList<>(),
            entitlement == null ? List.of() : adopt(entitlement, checkpoint),
            new TreeMap<>());
    Map<StoreKey, ClientBucket> owed = new HashMap<>();
    affected.forEach((key, grant) -> {
      ClientBucket bucket =
          buckets.computeIfAbsent(
              key, _ -> new ClientBucket(grant, requireNonNull(positions.get(key))));
      boolean listed = bucket.update(grant, requireNonNull(spans.get(key))) || whole;
      if (listed) {
        round.announced().add(bucket);
      }
      if (listed || isUnfinished(key)) {
        owed.put(key, bucket);
        round.byPriority().computeIfAbsent(grant.priority(), _ -> new ArrayList<>()).add(bucket);
      }
    });
    if (!whole
        && unfinished == null
        && owed.isEmpty()
        && round.removed().isEmpty()
        && confirmed.number() == confirmedBefore) {
      return Optional.empty();
    }
    announced = checkpoint;
    unfinished = owed;
    return Optional.of(round);
  }

  /** The buckets of this priority, and of more urgent ones, have been sent. */
  void completedUpTo(int priority) {
    requireNonNull(unfinished).values().removeIf(bucket -> bucket.grant().priority() <= priority);
  }

  void completed() {
    unfinished = null;
  }

  /** Whether a bucket more urgent than this has changed since the round began. */
  boolean hasNewsAbove(int priority) {
    return mostUrgentPriority < priority
        && watch.anyTouched(key -> {
          ClientBucket bucket = buckets.get(key);
          return bucket != null && bucket.grant().priority() < priority;
        });
  }

  private Map<StoreKey, Grant> affectedOfHeld(Changes changes) {
    Map<StoreKey, Grant> affected = new HashMap<>();
    for (StoreKey key : changes.keys()) {
      ClientBucket bucket = buckets.get(key);
      if (bucket != null) {
        affected.put(key, bucket.grant());
      }
    }
    if (unfinished != null) {
      unfinished.forEach((key, bucket) -> affected.put(key, bucket.grant()));
    }
    return affected;
  }

  private Map<StoreKey, Grant> affectedOf(Entitlement entitlement, Changes changes) {
    if (changes.everything()) {
      return entitlement.buckets();
    }
    Map<StoreKey, Grant> affected = new LinkedHashMap<>();
    entitlement
        .buckets()
        .forEach((key, grant) -> {
          ClientBucket bucket = buckets.get(key);
          if (bucket == null
              || !bucket.grant().equals(grant)
              || changes.keys().contains(key)
              || isUnfinished(key)) {
            affected.put(key, grant);
          }
        });
    return affected;
  }

  private boolean isUnfinished(StoreKey key) {
    return unfinished != null && unfinished.containsKey(key);
  }

  private long position(StoreKey key, Grant grant, Checkpoint checkpoint) {
    ClientBucket bucket = buckets.get(key);
    // A client that is ahead moves back to the checkpoint once it has verified that.
    return bucket != null
        ? bucket.position()
        : Math.min(resumeAfter.getOrDefault(grant.name(), 0L), checkpoint.op());
  }

  /** Follows a new list of buckets. Returns the names of those that are no longer in it. */
  private List<String> adopt(Entitlement entitlement, Checkpoint checkpoint) {
    Map<StoreKey, Grant> granted = entitlement.buckets();
    List<String> removed = new ArrayList<>();
    buckets.forEach((key, bucket) -> {
      if (!granted.containsKey(key)) {
        removed.add(bucket.grant().name());
      }
    });
    buckets.keySet().retainAll(granted.keySet());
    // The client discards what a list leaves out, so a bucket that is granted later starts at 0.
    resumeAfter = Map.of();
    lookups = entitlement.lookups();
    mostUrgentPriority =
        granted.values().stream().mapToInt(Grant::priority).min().orElse(Integer.MAX_VALUE);

    Set<StoreKey> keys = new HashSet<>(granted.keySet());
    keys.addAll(lookups);
    keys.addAll(confirmed.keys());
    watch.follow(keys, checkpoint);
    return removed;
  }
}

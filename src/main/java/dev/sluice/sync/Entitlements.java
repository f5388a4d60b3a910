package dev.sluice.sync;

import static java.util.stream.Collectors.joining;

import dev.sluice.plan.SyncStream;
import dev.sluice.plan.run.BucketResolver;
import dev.sluice.plan.run.LookupReader;
import dev.sluice.plan.run.Resolution;
import dev.sluice.plan.run.Resolution.ListedStream;
import dev.sluice.plan.run.Resolution.Reason;
import dev.sluice.plan.run.SyncRequest;
import dev.sluice.plan.run.TooManyBucketsException;
import dev.sluice.plan.run.UnusableRequestException;
import dev.sluice.replication.Deployment;
import dev.sluice.replication.Deployments;
import dev.sluice.replication.StoredFamily;
import dev.sluice.replication.WriteCheckpoints;
import dev.sluice.sql.Key;
import dev.sluice.store.BehindHorizonException;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Works out which stored buckets a request may have at a checkpoint. */
final class Entitlements {
  /** A bucket as a checkpoint line lists it. */
  record Grant(String name, int priority, List<Reason> reasons) {}

  /**
   * The answer for one request.
   *
   * @param lookups the keys that were read for it. It holds until one of them, or the layout,
   *     changes.
   */
  record Entitlement(
      Map<StoreKey, Grant> buckets, List<ListedStream> streams, Set<StoreKey> lookups) {}

  private final LogStore log;
  private final String prefix;
  private final SharedLookups lookups;
  private final Deployments deployments;
  private final SyncLimits limits;

  Entitlements(LogStore log, Deployments deployments, SyncLimits limits) {
    this.log = log;
    prefix = log.historyId();
    lookups = new SharedLookups(log);
    this.deployments = deployments;
    this.limits = limits;
  }

  /**
   * Reads lookups as of the checkpoint, so that a transaction which revokes access and writes a
   * secret cannot leak it.
   *
   * @throws BehindHorizonException if the checkpoint is too old
   * @throws ApiException if the request is past a limit
   */
  Entitlement resolve(SyncRequest request, Checkpoint checkpoint) {
    Deployment deployment = deploymentAt(checkpoint);
    var stored = new StoredLookups(deployment, checkpoint.op());
    Resolution resolution;
    try {
      resolution = BucketResolver.resolve(deployment.plan(), request, stored, limits.maxBuckets());
    } catch (TooManyBucketsException e) {
      throw pastLimit(e.getMessage() + " See api.parameters.max_buckets_per_connection.");
    } catch (UnusableRequestException e) {
      throw ApiException.invalid(String.valueOf(e.getMessage()));
    }
    Map<StoreKey, Grant> buckets = LinkedHashMap.newLinkedHashMap(resolution.buckets().size());
    for (Resolution.Bucket bucket : resolution.buckets()) {
      for (StoredFamily family : deployment.storedFamilies(bucket.family())) {
        buckets.put(
            StoreKey.of(family.id(), bucket.key().json()),
            new Grant(
                BucketNames.of(prefix, family, bucket.key()), bucket.priority(), bucket.reasons()));
      }
    }
    return new Entitlement(buckets, resolution.streams(), stored.keysRead);
  }

  LookupReader lookupsAt(Checkpoint checkpoint) {
    return new StoredLookups(deploymentAt(checkpoint), checkpoint.op());
  }

  ConfirmedWrites confirmedWrites(Device device, Checkpoint checkpoint) {
    Deployment deployment = deploymentAt(checkpoint);
    ConfirmedWrites stored = ConfirmedWrites.read(lookups, deployment, device, checkpoint.op());
    long floor = WriteCheckpoints.isCustom(deployment) ? 0 : WriteCheckpointDesk.floor(log);
    return new ConfirmedWrites(stored.keys(), Math.max(stored.number(), floor));
  }

  Deployment deploymentAt(Checkpoint checkpoint) {
    return deployments
        .find(checkpoint.layout())
        .orElseThrow(() -> new BehindHorizonException(checkpoint.op()));
  }

  /** Whether the client holds data, and none of it from this store. */
  boolean isFromElsewhere(StreamRequest request) {
    String own = log.installationId();
    return request.resumeAfter().values().stream().anyMatch(op -> op > 0)
        && request.resumeAfter().keySet().stream().noneMatch(name -> name.startsWith(own));
  }

  /** Whether the client claims operations of this store that lie beyond the checkpoint. */
  boolean isAhead(StreamRequest request, Checkpoint checkpoint) {
    String own = log.installationId();
    return request.resumeAfter().entrySet().stream()
        .anyMatch(held -> held.getValue() > checkpoint.op() && held.getKey().startsWith(own));
  }

  private static ApiException pastLimit(String description) {
    return new ApiException(500, "PSYNC_S2305", description, null);
  }

  private final class StoredLookups implements LookupReader {
    private final Deployment deployment;
    private final long asOfOp;
    private final Set<StoreKey> keysRead = new HashSet<>();
    private long resultsLeft = limits.maxLookupResults();

    StoredLookups(Deployment deployment, long asOfOp) {
      this.deployment = deployment;
      this.asOfOp = asOfOp;
    }

    @Override
    public Map<Key, List<byte[]>> read(int lookup, Set<Key> keys) {
      Map<StoreKey, Key> wanted = HashMap.newHashMap(keys.size());
      keys.forEach(key -> wanted.put(StoreKey.of(deployment.lookupId(lookup), key.json()), key));
      keysRead.addAll(wanted.keySet());
      Map<Key, List<byte[]>> found = new HashMap<>();
      lookups
          .read(wanted.keySet(), asOfOp, Math.clamp(resultsLeft + 1, 1, Integer.MAX_VALUE))
          .forEach((key, values) -> {
            found.put(Objects.requireNonNull(wanted.get(key)), values);
            resultsLeft -= values.size();
          });
      if (resultsLeft < 0) {
        throw pastLimit(
            "Too many parameter query results for one connection: the limit is %d. It was passed in a subquery of %s. See api.parameters.max_parameter_query_results."
                .formatted(limits.maxLookupResults(), streamsReading(lookup)));
      }
      return found;
    }

    private String streamsReading(int lookup) {
      return deployment.plan().streams().stream()
          .filter(stream ->
              stream.queriers().stream()
                  .flatMap(querier -> querier.steps().stream())
                  .anyMatch(step -> step.lookup() == lookup))
          .map(SyncStream::name)
          .collect(joining(", "));
    }
  }
}

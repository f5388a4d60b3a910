package dev.sluice.sync;

import dev.sluice.replication.Deployment;
import dev.sluice.replication.WriteCheckpoints;
import dev.sluice.store.StoreKey;
import java.util.List;

/**
 * A device's write checkpoint as of some checkpoint.
 *
 * @param keys the lookups that were read for it. It holds until one of them, or the layout,
 *     changes.
 * @param number 0 if there is none
 */
record ConfirmedWrites(List<StoreKey> keys, long number) {
  static final ConfirmedWrites NONE = new ConfirmedWrites(List.of(), 0);

  static ConfirmedWrites read(
      SharedLookups lookups, Deployment deployment, Device device, long asOfOp) {
    List<StoreKey> keys = WriteCheckpoints.keys(deployment, device.user(), device.client());
    return new ConfirmedWrites(
        keys,
        lookups.read(keys, asOfOp, keys.size()).values().stream()
            .flatMap(List::stream)
            .mapToLong(WriteCheckpoints::number)
            .max()
            .orElse(0));
  }
}

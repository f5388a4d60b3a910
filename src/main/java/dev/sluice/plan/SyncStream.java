package dev.sluice.plan;

import java.util.List;

/**
 * Something a client can subscribe to. It gets the buckets of all the queriers.
 *
 * @param errorsFailRequest true for a bucket definition, whose clients expect no errors by stream
 */
public record SyncStream(
    String name, boolean autoSubscribe, boolean errorsFailRequest, List<Querier> queriers) {
  public SyncStream {
    queriers = List.copyOf(queriers);
  }
}

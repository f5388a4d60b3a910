package dev.sluice.plan;

import java.util.List;

/**
 * Something a client can subscribe to. It gets the buckets of all the queriers.
 *
 * @param priority 0, the most urgent, to 3
 */
public record SyncStream(String name, boolean autoSubscribe, int priority, List<Querier> queriers) {
  public SyncStream {
    queriers = List.copyOf(queriers);
  }
}

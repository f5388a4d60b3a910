package dev.sluice.store;

import java.util.List;

/**
 * Carries requests from any process to the leader. One may be lost in a crash, so whoever waits for
 * its effect puts it again.
 */
public interface RequestQueue {
  /** Replaces any waiting request of this name, and tells every {@link StoreListener}. */
  void put(String name, String body);

  /** Removes up to {@code limit} requests and returns their bodies, oldest first. */
  List<String> take(int limit);
}

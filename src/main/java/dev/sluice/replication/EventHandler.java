package dev.sluice.replication;

import java.util.List;

/** Acts on events, in the writer's thread. */
interface EventHandler {
  /**
   * Takes events in source order. What it adds to the open batch is committed with the changes that
   * raised them, and so exactly once. Any other effect is repeated if that commit fails.
   */
  void handle(List<Event> events);
}

package dev.sluice.store;

/** One process's connection to the plans and the log. */
public interface Store extends LogStore, PlanStore, AutoCloseable {
  @Override
  void close();
}

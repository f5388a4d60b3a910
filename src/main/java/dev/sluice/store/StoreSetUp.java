package dev.sluice.store;

import java.util.Optional;
import java.util.function.Consumer;

/**
 * Opens, checks, creates and deletes the store in one database. A failure is a {@link
 * StoreUnavailableException}.
 */
public interface StoreSetUp {
  /** Connects, and creates or upgrades the schema first if that is needed and allowed. */
  Store open(boolean mayMigrate);

  /** Throws what a start would, and changes nothing. */
  void check(boolean mayMigrate);

  void migrate();

  /**
   * Deletes everything, unless a process holds the lease. None can take it meanwhile.
   *
   * @param first is given the installation's id, and keeps the data by throwing
   * @return that id, or empty if nothing was stored
   */
  Optional<String> delete(Consumer<String> first);
}

package dev.sluice.store;

/** Decides what to do with a store, given the version of its schema. */
public final class StoreFormat {
  private StoreFormat() {}

  /**
   * Whether the schema has to be created or upgraded.
   *
   * @param found the stored version, or 0 if the store does not exist
   * @throws StoreUnavailableException if the store is too new, or is old and may not be migrated
   */
  public static boolean needsMigration(int found, int known, boolean mayMigrate) {
    if (found > known) {
      throw new StoreUnavailableException(
          "The storage schema is at version %d, and this Sluice knows only version %d. Upgrade Sluice."
              .formatted(found, known),
          null);
    }
    if (found < known && !mayMigrate) {
      throw new StoreUnavailableException(
          "The storage schema is at version %d, and this Sluice needs version %d."
                  .formatted(found, known)
              + " Run `sluice migrate up`, or start without migrations.disable_auto_migration.",
          null);
    }
    return found < known;
  }
}

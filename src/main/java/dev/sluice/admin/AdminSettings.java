package dev.sluice.admin;

/**
 * What the admin API needs of the service file.
 *
 * @param fixedSyncConfig whether the file supplies the sync config, which rules out deploys
 * @param sourceUri without credentials
 */
public record AdminSettings(
    boolean fixedSyncConfig,
    boolean servesShapes,
    String connectionId,
    String connectionTag,
    String sourceUri) {}

package dev.sluice.replication;

import java.util.List;

/**
 * The ids under which one version's data is stored.
 *
 * @param lookups the definition id of each of the plan's lookups
 * @param events the definition id of each of its events
 */
public record Layout(
    int id,
    int version,
    int generation,
    List<StoredFamily> families,
    List<Integer> lookups,
    List<Integer> events) {}

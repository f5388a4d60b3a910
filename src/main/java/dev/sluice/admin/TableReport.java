package dev.sluice.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a sync config uses a table, and what stands in the way.
 *
 * @param pattern the wildcard that matched, if one did
 */
@ApiJson
record TableReport(
    String schema,
    String name,
    @Nullable String pattern,
    List<String> replicationId,
    boolean dataQueries,
    boolean parameterQueries,
    List<ReportedError> errors) {}

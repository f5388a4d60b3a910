package dev.sluice.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import tools.jackson.databind.annotation.JsonNaming;

/**
 * How a sync config uses a table, and what stands in the way.
 *
 * @param pattern the wildcard that matched, if one did
 */
@JsonNaming(SnakeCaseStrategy.class)
@JsonInclude(JsonInclude.Include.NON_NULL)
record TableReport(
    String schema,
    String name,
    @Nullable String pattern,
    List<String> replicationId,
    boolean dataQueries,
    boolean parameterQueries,
    List<ReportedError> errors) {}

package dev.sluice.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import tools.jackson.databind.annotation.JsonNaming;

/** How one version of the sync config stands with the source. */
@JsonNaming(SnakeCaseStrategy.class)
@JsonInclude(JsonInclude.Include.NON_NULL)
record ConnectionReport(
    String id,
    String tag,
    String slotName,
    boolean initialReplicationDone,
    @JsonUnwrapped @Nullable StreamReport stream,
    List<TableReport> tables) {
  ConnectionReport(
      AdminSettings settings,
      String label,
      boolean active,
      @Nullable StreamReport stream,
      List<TableReport> tables) {
    this(settings.connectionId(), settings.connectionTag(), label, active, stream, tables);
  }
}

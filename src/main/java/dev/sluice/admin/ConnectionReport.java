package dev.sluice.admin;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How one version of the sync config stands with the source. */
@ApiJson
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

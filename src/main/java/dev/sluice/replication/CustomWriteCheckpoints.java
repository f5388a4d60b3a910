package dev.sluice.replication;

import dev.sluice.plan.WriteCheckpointEvents;
import dev.sluice.store.StoreKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Takes write checkpoints from the payloads of the events named for them. A delete changes nothing,
 * so that a backend can tidy its table before the device has heard the number.
 */
final class CustomWriteCheckpoints implements EventHandler {
  private final WriteCheckpointRecorder recorder;
  private final Monitor monitor;

  CustomWriteCheckpoints(WriteCheckpointRecorder recorder, Monitor monitor) {
    this.recorder = recorder;
    this.monitor = monitor;
  }

  @Override
  public void handle(List<Event> events) {
    Map<StoreKey, Long> numbers = new HashMap<>();
    for (Event event : events) {
      byte[] after = event.after();
      if (after != null && WriteCheckpointEvents.include(event.name())) {
        add(event, JsonMapper.shared().readTree(after), numbers);
      }
    }
    recorder.raise(numbers);
  }

  private void add(Event event, JsonNode payload, Map<StoreKey, Long> numbers) {
    String user = text(payload.path(WriteCheckpointEvents.USER));
    long number = payload.path(WriteCheckpointEvents.NUMBER).asLong(-1);
    if (user == null || number < 0 || !payload.has(WriteCheckpointEvents.CLIENT)) {
      monitor.skippedRow(
          event.table(),
          "event %s needs a user_id, a client_id, and a checkpoint that is a whole number."
              .formatted(event.name()));
      return;
    }
    StoreKey device =
        WriteCheckpoints.key(event.id(), user, text(payload.path(WriteCheckpointEvents.CLIENT)));
    numbers.merge(device, number, Math::max);
  }

  private static @Nullable String text(JsonNode value) {
    return value.isString() || value.isNumber() ? value.asString() : null;
  }
}

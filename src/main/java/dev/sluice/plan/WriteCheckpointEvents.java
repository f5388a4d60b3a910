package dev.sluice.plan;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The events whose payloads are custom write checkpoints. */
public final class WriteCheckpointEvents {
  public static final String USER = "user_id";
  public static final String CLIENT = "client_id";
  public static final String NUMBER = "checkpoint";

  private static final Set<String> NAMES = Set.of("checkpoint_requests", "write_checkpoints");

  private WriteCheckpointEvents() {}

  public static boolean include(String event) {
    return NAMES.contains(event);
  }

  /** The fields that a payload is known to lack. */
  static List<String> missingFields(RowProjection payload, SchemaChecks schema) {
    List<RowProjection.Field> fields = ((RowProjection.ClientRow) payload.payload()).fields();
    return Stream.of(USER, CLIENT, NUMBER)
        .filter(name ->
            fields.stream()
                .noneMatch(field ->
                    switch (field) {
                      case RowProjection.NamedField named -> named.name().equals(name);
                      case RowProjection.AllColumns _ -> !schema.lacksColumn(payload.table(), name);
                    }))
        .toList();
  }
}

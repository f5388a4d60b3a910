package dev.sluice.replication;

import dev.sluice.store.LogStore;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a process that serves shapes asks of the leader.
 *
 * @param used the names of shapes that clients have asked for since its last request
 * @param create a shape to make, unless it exists
 * @param drop the handle of a shape to drop
 */
public record ShapeRequest(
    List<String> used, @Nullable ShapeDefinition create, @Nullable String drop) {
  private static final String THIS_PROCESS = UUID.randomUUID().toString();

  /** Replaces a waiting request for the same thing, so the queue stays short with no leader. */
  public void send(LogStore log) {
    String subject =
        create != null ? create.name() : Objects.requireNonNullElse(drop, THIS_PROCESS);
    log.requests().put(subject, Documents.write(this));
  }
}

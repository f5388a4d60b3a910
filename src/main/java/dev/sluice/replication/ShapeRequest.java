package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.store.LogStore;
import dev.sluice.store.Sha256;
import java.util.HexFormat;
import java.util.List;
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
  public void send(LogStore log) {
    String body = Documents.write(this);
    // Requests that repeat each other take one place in the queue.
    log.requests().put(HexFormat.of().formatHex(Sha256.of(body.getBytes(UTF_8))), body);
  }
}

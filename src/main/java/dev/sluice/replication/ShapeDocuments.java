package dev.sluice.replication;

import static java.util.stream.Collectors.toMap;

import dev.sluice.store.LogStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What is stored of shapes, and so what other processes are told. Each shape has a document of its
 * own, so adding or dropping one costs the same however many there are. For the writer only.
 */
final class ShapeDocuments {
  /** Long enough for everyone who is waiting to read it. */
  private static final Duration REFUSAL_KEPT = Duration.ofSeconds(10);

  private final BatchBuilder batch;
  private final Inbox inbox;
  private final Map<String, String> refusedHandles = new HashMap<>();

  ShapeDocuments(BatchBuilder batch, Inbox inbox) {
    this.batch = batch;
    this.inbox = inbox;
  }

  /** By table id. */
  static Map<Integer, ShapeSchema> schemas(LogStore log) {
    return log.documents(Documents.SHAPE_TABLES).entrySet().stream()
        .collect(
            toMap(
                document ->
                    Integer.valueOf(document.getKey().substring(Documents.SHAPE_TABLES.length())),
                document -> Documents.read(document.getValue(), ShapeSchema.class)));
  }

  void save(ShapeTable table) {
    batch.putDocument(Documents.SHAPE_TABLES + table.table.id, table.schema);
  }

  void forget(ShapeTable table) {
    batch.deleteDocument(Documents.SHAPE_TABLES + table.table.id);
  }

  /** Wakes those who wait for the shape, unless it has yet to be filled. */
  void save(StoredShape shape) {
    String name = StoredShape.nameIn(shape.handle());
    refusedHandles.remove(name);
    batch.putDocument(Documents.SHAPES + name, shape);
    if (shape.isReady() || shape.refusal() != null) {
      batch.announce(StoredShape.statusKey(name));
    }
  }

  void forget(String name) {
    batch.deleteDocument(Documents.SHAPES + name);
    batch.announce(StoredShape.statusKey(name));
  }

  /** Stores for a while why the shape cannot be made. The id must be a new one. */
  void saveRefusal(ShapeDefinition definition, int id, ShapeException cause) {
    String name = definition.name();
    String handle = StoredShape.newHandle(name, id);
    var refusal = new StoredShape.Refusal(cause.parameter(), String.valueOf(cause.getMessage()));
    save(new StoredShape(handle, definition, 0, 0, 0, List.of(), refusal, true));
    refusedHandles.put(name, handle);
    inbox.postAfter(
        REFUSAL_KEPT,
        () -> {
          if (refusedHandles.remove(name, handle)) {
            forget(name);
          }
        });
  }
}

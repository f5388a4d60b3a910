package dev.sluice.replication;

import dev.sluice.source.Source;
import dev.sluice.source.TableShape;
import dev.sluice.store.LogStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The shapes that exist, and their tables. For the writer only. */
final class ShapeRegistry {
  private static final Logger LOG = LoggerFactory.getLogger(ShapeRegistry.class);

  final ShapeTables tables = new ShapeTables();

  private final Source source;
  private final Registry registry;
  private final ShapeDocuments documents;
  private final int maxShapes;

  /** By name, the least recently used first. */
  private final SequencedMap<String, Shape> shapes = new LinkedHashMap<>();

  private int filling;

  ShapeRegistry(Source source, Registry registry, BatchBuilder batch, Inbox inbox, int maxShapes) {
    this.source = source;
    this.registry = registry;
    this.documents = new ShapeDocuments(batch, inbox);
    this.maxShapes = maxShapes;
  }

  /**
   * Takes up the stored shapes that are ready, and returns those that have yet to be audited. A
   * half-written snapshot is thrown away.
   */
  List<StoredShape> restore(LogStore log) {
    List<StoredShape> unaudited = new ArrayList<>();
    Map<Integer, ShapeTable> byId = new HashMap<>();
    ShapeDocuments.schemas(log)
        .forEach((id, schema) -> byId.put(id, new ShapeTable(id, schema, source)));
    byId.values().forEach(tables::add);
    for (StoredShape stored :
        StoredShape.all(log).stream().sorted(Comparator.comparingInt(StoredShape::id)).toList()) {
      ShapeTable table = byId.get(stored.table());
      if (table == null || !stored.isReady() || !tryRestore(stored, table)) {
        documents.forget(StoredShape.nameIn(stored.handle()));
        if (table != null) {
          discard(stored.id(), table, Set.of(stored.id(), stored.fill()));
        }
      } else if (!stored.audited()) {
        unaudited.add(stored);
      }
    }
    byId.values().stream().filter(ShapeTable::isEmpty).forEach(this::dropTable);
    evict();
    return unaudited;
  }

  private boolean tryRestore(StoredShape stored, ShapeTable table) {
    try {
      enter(new Shape(stored, table));
      return true;
    } catch (ShapeException e) {
      LOG.warn("Dropping a stored shape of table {}: {}", table.shape.name(), e.getMessage());
      return false;
    }
  }

  /** The tables that a streamed change belongs to. One that has been altered loses its shapes. */
  List<ShapeTable> following(TableShape streamed) {
    for (ShapeTable table : tables.fedBy(streamed)) {
      dropAffected(table, table.differenceTo(streamed));
    }
    return tables.fedBy(streamed);
  }

  /** Drops the shapes that are no longer right. */
  void dropAffected(ShapeTable table, ShapeSchema.Difference difference) {
    switch (difference) {
      case NONE -> {}
      case MORE_COLUMNS -> table.wholeRowShapes().forEach(this::drop);
      case OTHER -> dropAll(table, "it has been altered, dropped or taken out of the publication");
    }
  }

  /** Makes those shapes that do not exist yet. From now on they follow the stream. */
  List<Shape> create(ShapeSchema schema, List<ShapeDefinition> definitions) {
    int fillId = registry.newId();
    ShapeTable table = track(schema);
    List<Shape> created = new ArrayList<>();
    for (ShapeDefinition definition : definitions) {
      String name = definition.name();
      if (shapes.containsKey(name)) {
        continue;
      }
      int id = registry.newId();
      try {
        created.add(
            new Shape(
                new StoredShape(
                    StoredShape.newHandle(name, id),
                    definition,
                    id,
                    table.table.id,
                    fillId,
                    List.of(),
                    null,
                    true),
                table));
      } catch (ShapeException e) {
        refuse(definition, e);
        continue;
      }
      enter(created.getLast());
      filling++;
      documents.save(created.getLast().stored());
    }
    if (table.isEmpty()) {
      dropTable(table);
    }
    return created;
  }

  private ShapeTable track(ShapeSchema schema) {
    for (ShapeTable known : tables.versionsOf(schema.table())) {
      ShapeSchema.Difference difference = known.schema.differenceTo(schema);
      if (difference == ShapeSchema.Difference.NONE) {
        return known;
      }
      dropAffected(known, difference);
    }
    var table = new ShapeTable(registry.newId(), schema, source);
    tables.add(table);
    documents.save(table);
    return table;
  }

  private void enter(Shape shape) {
    shapes.put(shape.name(), shape);
    shape.table.add(shape);
  }

  boolean has(ShapeDefinition definition) {
    return shapes.containsKey(definition.name());
  }

  private boolean isAlive(Shape shape) {
    return shape.table.shapeWithId(shape.id) != null;
  }

  /** The shape's log now holds all its rows. */
  void publish(Shape shape) {
    shape.fill = null;
    filling--;
    documents.save(shape.stored());
    markUsed(shape.name());
    evict();
  }

  void markUsed(String name) {
    Shape shape = shapes.get(name);
    if (shape != null) {
      shapes.putLast(name, shape);
    }
  }

  private void evict() {
    // One that is being filled has clients waiting for it.
    shapes.values().stream()
        .filter(shape -> shape.fill == null)
        .limit(Math.max(0, shapes.size() - maxShapes - filling))
        .toList()
        .forEach(this::drop);
  }

  private Optional<Shape> find(String handle) {
    return Optional.ofNullable(shapes.get(StoredShape.nameIn(handle)))
        .filter(shape -> shape.handle.equals(handle));
  }

  void markAudited(String handle) {
    find(handle).map(Shape::stored).ifPresent(documents::save);
  }

  void drop(String handle) {
    find(handle).ifPresent(this::drop);
  }

  void drop(Shape shape) {
    if (!isAlive(shape)) {
      return;
    }
    leave(shape);
    discard(shape.id, shape.table, Set.of(shape.id));
    if (shape.table.isEmpty()) {
      dropTable(shape.table);
    }
  }

  /** Drops the shape. Those who wait for it to be filled are told why. */
  void fail(Shape shape, ShapeException cause) {
    if (isAlive(shape)) {
      drop(shape);
      if (shape.fill != null) {
        refuse(shape.definition, cause);
      }
    }
  }

  void dropAll(ShapeTable table, String reason) {
    if (table.isEmpty()) {
      return;
    }
    List<Shape> dropped = table.shapes();
    LOG.info(
        "Dropping the {} shapes of table {}, because {}.",
        dropped.size(),
        table.shape.name(),
        reason);
    dropped.forEach(this::leave);
    registry.discard(dropped.stream().map(shape -> shape.id).toList(), List.of(), List.of());
    dropTable(table);
  }

  private void leave(Shape shape) {
    shapes.remove(shape.name());
    shape.table.remove(shape);
    if (shape.fill != null) {
      shape.fill.lose(shape);
      filling--;
    }
    documents.forget(shape.name());
  }

  private void dropTable(ShapeTable table) {
    tables.remove(table);
    documents.forget(table);
    registry.discard(List.of(table.table.id), List.of(), List.of());
  }

  /** Has the janitor delete what this id owns, and these definitions' row state. */
  void discard(int owner, ShapeTable table, Set<Integer> definitions) {
    registry.discard(
        List.of(owner),
        List.of(new Garbage.Sweep(table.table.id, definitions, Set.of())),
        List.of());
  }

  /** Tells those who wait for this shape why it cannot be made. */
  void refuse(ShapeDefinition definition, ShapeException cause) {
    if (!has(definition)) {
      documents.saveRefusal(definition, registry.newId(), cause);
    }
  }
}

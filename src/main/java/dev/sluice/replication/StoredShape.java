package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreKey;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What every process can know of a shape: that it is being filled, is ready, or was refused.
 *
 * @param id owns its log and its row state
 * @param table the id of its table's {@link ShapeSchema}
 * @param fill the id of the read that filled it
 * @param pageEnds the op id that ends each page of its snapshot; empty until it is ready
 * @param audited false if it was stored by a release that needs a {@link ShapeAudit}
 */
public record StoredShape(
    String handle,
    ShapeDefinition definition,
    int id,
    int table,
    int fill,
    List<Long> pageEnds,
    @Nullable Refusal refusal,
    @JsonSetter(nulls = Nulls.AS_EMPTY) boolean audited) {
  /** A page ends once its messages have this size. */
  public static final int PAGE_BYTES = 2 << 20;

  /** No bucket has this key, since theirs are JSON arrays. */
  private static final byte[] LOG = {'s'};

  /** As in {@link ShapeException}. */
  public record Refusal(@Nullable String parameter, String message) {}

  public static @Nullable StoredShape find(LogStore log, String name) {
    return log.document(Documents.SHAPES + name).map(StoredShape::parse).orElse(null);
  }

  public static List<StoredShape> all(LogStore log) {
    return log.documents(Documents.SHAPES).values().stream().map(StoredShape::parse).toList();
  }

  public static long count(LogStore log) {
    return log.countDocuments(Documents.SHAPES);
  }

  /** Reads a page at a time, and only as far as the stream is used. */
  public static Stream<StoredShape> browse(LogStore log, int pageSize) {
    return Stream.iterate(
            log.documents(Documents.SHAPES, "", pageSize),
            page -> !page.isEmpty(),
            page -> log.documents(Documents.SHAPES, Collections.max(page.keySet()), pageSize))
        .flatMap(page -> page.values().stream())
        .map(StoredShape::parse);
  }

  /** Empty if the table's shapes have been dropped. */
  public static Optional<ShapeSchema> schema(LogStore log, int table) {
    return log.document(Documents.SHAPE_TABLES + table)
        .map(text -> Documents.read(text, ShapeSchema.class));
  }

  private static StoredShape parse(String text) {
    return Documents.read(text, StoredShape.class);
  }

  /**
   * A commit names this key when the shape of this name becomes ready, is refused or is dropped.
   */
  public static StoreKey statusKey(String name) {
    return StoreKey.of(WriteCheckpoints.MANAGED, name.getBytes(UTF_8));
  }

  /** The {@link ShapeDefinition#name} that a handle starts with. */
  public static String nameIn(String handle) {
    return handle.substring(0, Math.max(0, handle.indexOf('-')));
  }

  /** The time keeps a handle from being used again, even after the store has been emptied. */
  static String newHandle(String name, int id) {
    return name + "-" + System.currentTimeMillis() + id;
  }

  static StoreKey logKey(int id) {
    return StoreKey.of(id, LOG);
  }

  static boolean isLog(StoreKey key) {
    return key.bytes()[key.bytes().length - 1] == LOG[0] && key.equals(logKey(key.owner()));
  }

  public StoreKey logKey() {
    return logKey(id);
  }

  @JsonIgnore
  public boolean isReady() {
    return !pageEnds.isEmpty();
  }

  public long snapshotEnd() {
    return pageEnds.getLast();
  }
}

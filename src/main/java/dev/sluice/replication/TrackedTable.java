package dev.sluice.replication;

import dev.sluice.plan.NamedColumns;
import dev.sluice.plan.TableName;
import dev.sluice.source.Imprint;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.SourceTable;
import dev.sluice.source.TableShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One incarnation of a source table, and the definitions that follow it. When the table changes in
 * a way the stream does not tell, or is to be read on other terms, a new incarnation with a new id
 * takes over.
 */
final class TrackedTable {
  enum Stage {
    /** It matches the catalog. */
    CURRENT,
    /** It no longer does, but follows the stream until its definitions are retired. */
    SUPERSEDED,
    /** It has missed changes, so no checkpoint may include it. */
    BROKEN
  }

  /**
   * The stored form.
   *
   * @param fitted absent from what the first release stored
   */
  record Document(
      int id,
      TableName name,
      TableShape shape,
      List<String> key,
      Imprint imprint,
      ReadTerms terms,
      Stage stage,
      List<Integer> filled,
      List<Integer> filling,
      List<Integer> retracting,
      List<String> cursors,
      @Nullable Boolean fitted) {}

  /** The cursor of a table that has not been read at all. */
  static final String START = "";

  final int id;
  private final TableName name;
  final TableShape shape;
  final List<String> key;

  final ReadTerms terms;
  Stage stage = Stage.CURRENT;

  /** As of the last survey that it matched. */
  Imprint imprint;

  /** Definitions that hold all of the table's rows. */
  final Set<Integer> filled = new TreeSet<>();

  /** Definitions that follow the stream while the table is being read for them. */
  final Set<Integer> filling = new TreeSet<>();

  /** Definitions from which the table's rows are being removed. */
  final Set<Integer> retracting = new TreeSet<>();

  /** Where each unfinished share of the read goes on. */
  final List<String> cursors = new ArrayList<>();

  /** Whether its rows were evaluated by projections fitted to its columns. See {@link Refit}. */
  boolean isFitted = true;

  /** Set once fetches have kept checkpoints back, so that no row is fetched that need not be. */
  boolean holdsUnselectedValues;

  /** The read in progress in this process. */
  @Nullable Fill fill;

  /** A table that no definition follows yet. */
  TrackedTable(
      int id,
      TableName name,
      TableShape shape,
      List<String> key,
      Imprint imprint,
      ReadTerms terms) {
    this.id = id;
    this.name = name;
    this.shape = shape;
    this.key = key;
    this.imprint = imprint;
    this.terms = terms;
  }

  /** Shapes keep their own record of the catalog, and have no snapshot filter. */
  static TrackedTable forShapes(int id, TableShape shape, List<String> key) {
    return new TrackedTable(
        id, shape.name(), shape, key, new Imprint("", "", List.of()), new ReadTerms(null, 0));
  }

  TrackedTable(Document stored) {
    this(
        stored.id(), stored.name(), stored.shape(), stored.key(), stored.imprint(), stored.terms());
    stage = stored.stage();
    isFitted = Boolean.TRUE.equals(stored.fitted());
    filled.addAll(stored.filled());
    filling.addAll(stored.filling());
    retracting.addAll(stored.retracting());
    cursors.addAll(stored.cursors());
  }

  Document document() {
    return new Document(
        id,
        name,
        shape,
        key,
        imprint,
        terms,
        stage,
        List.copyOf(filled),
        List.copyOf(filling),
        List.copyOf(retracting),
        List.copyOf(cursors),
        isFitted);
  }

  /** By which queries select it. A partition's is not its shape's if they name its parent. */
  TableName name() {
    return name;
  }

  boolean isKeyless() {
    return key.isEmpty();
  }

  boolean matches(SourceTable table) {
    return shape.equals(table.shape())
        && key.equals(table.key())
        && table.imprint().keepsValuesOf(imprint);
  }

  /** Whether changes of this shape name rows as the stored row state does. */
  boolean canFollow(TableShape streamed) {
    if (isKeyless()) {
      return streamed.columns().equals(shape.columns())
          && streamed.identityColumns().equals(shape.identityColumns());
    }
    var keyColumns =
        shape.columns().stream().filter(column -> key.contains(column.name())).toList();
    return streamed.columns().containsAll(keyColumns)
        && (streamed.identityColumns().equals(shape.identityColumns())
            || streamed.identityColumns().containsAll(key));
  }

  /** The definitions that changes are applied to. */
  Set<Integer> followers() {
    Set<Integer> all = new TreeSet<>(filled);
    all.addAll(filling);
    return all;
  }

  boolean isUnused() {
    return filled.isEmpty() && filling.isEmpty() && retracting.isEmpty();
  }

  /** Has the source leave out what none of these definitions needs. */
  ReadFilter readFilter(List<Definition> definitions, @Nullable Set<String> columns) {
    return new ReadFilter(
        terms.filter(),
        definitions.stream()
            .map(definition -> definition.projectionFor(name()))
            .filter(projection ->
                shape.columnNames().containsAll(NamedColumns.inConditions(projection)))
            .map(projection -> projection.selection().filter())
            .distinct()
            .toList(),
        columns);
  }

  void readFromStart() {
    cursors.clear();
    cursors.add(START);
  }

  void cancelFill() {
    if (fill != null) {
      fill.cancel();
      fill = null;
    }
  }
}

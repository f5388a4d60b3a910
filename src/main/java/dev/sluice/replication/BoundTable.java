package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.sluice.plan.RowProjection;
import dev.sluice.plan.ValueFormat;
import dev.sluice.plan.run.BoundProjection;
import dev.sluice.plan.run.Output;
import dev.sluice.plan.run.TableColumns;
import dev.sluice.routing.PredicateIndex;
import dev.sluice.source.Source;
import dev.sluice.source.SourceRow;
import dev.sluice.source.TableShape;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Row;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Evaluates a table's rows, of one shape, for some of its definitions. For one thread. */
final class BoundTable extends FollowedTable {
  /** One row is stored in one batch, which Postgres takes as a statement of at most 1 GB. */
  private static final int MAX_BYTES_IN_ALL_BUCKETS = 256 << 20;

  final List<BoundDefinition> definitions = new ArrayList<>();

  final boolean isFilling;
  final boolean hasEvents;

  /** The positions of the definitions that read values through one decoder, by their filters. */
  private record Route(Function<SourceRow, Row> decoder, PredicateIndex<Integer> index) {}

  private final Map<ValueFormat, Route> routes = new HashMap<>();
  private final Map<Integer, Integer> positions = new HashMap<>();
  private final List<Integer> fillingPositions = new ArrayList<>();
  private final Function<SourceRow, byte[]> identity;
  private final BitSet identityColumns = new BitSet();
  private final Source source;
  private final Monitor monitor;

  BoundTable(
      TrackedTable table,
      TableShape shape,
      List<Definition> followers,
      Set<Integer> filling,
      Source source,
      Monitor monitor) {
    super(table, shape);
    this.source = source;
    this.monitor = monitor;
    this.identity = source.identity(shape, table.isKeyless() ? shape.columnNames() : table.key);

    TableColumns columns = shape.columnsIn(source);
    for (Definition definition : followers) {
      RowProjection chosen = columns.fit(definition.projectionFor(table.name()));
      var projection = new BoundProjection(chosen, table.name(), shape.columnNames());
      Route route =
          routes.computeIfAbsent(
              chosen.format(), format -> new Route(lazyDecoder(format), new PredicateIndex<>()));
      route.index().add(projection.rowFilter(), definitions.size());
      positions.put(definition.id(), definitions.size());
      if (filling.contains(definition.id())) {
        fillingPositions.add(definitions.size());
      }
      definitions.add(
          new BoundDefinition(
              definition,
              projection,
              projection.usedColumns(),
              route.decoder(),
              projection.outputTable().getBytes(UTF_8),
              filling.contains(definition.id())));
      usedColumns.or(projection.usedColumns());
    }
    this.isFilling = !fillingPositions.isEmpty();
    this.hasEvents = definitions.stream().anyMatch(BoundDefinition::isEvent);
    shape.identityColumns().forEach(name -> identityColumns.set(shape.columnNames().indexOf(name)));
  }

  /** Making one may query the source, and the writer binds many tables that it never evaluates. */
  private Function<SourceRow, Row> lazyDecoder(ValueFormat format) {
    return new Function<>() {
      private @Nullable Function<SourceRow, Row> made;

      @Override
      public Row apply(SourceRow row) {
        if (made == null) {
          made = source.decoder(shape, format);
        }
        return made.apply(row);
      }
    };
  }

  /** The same for another thread. */
  BoundTable copy() {
    var copy =
        new BoundTable(
            table,
            shape,
            definitions.stream().map(BoundDefinition::definition).toList(),
            definitions.stream()
                .filter(BoundDefinition::filling)
                .map(BoundDefinition::id)
                .collect(toSet()),
            source,
            monitor);
    copy.usedColumns.or(usedColumns);
    return copy;
  }

  @Override
  StoreKey keyOf(SourceRow row) {
    return StoreKey.of(table.id, identity.apply(row));
  }

  @Override
  boolean hasStateForFreeKeys() {
    return isFilling || table.isKeyless();
  }

  @Override
  boolean canEvaluate(SourceRow row) {
    if (!row.hasOmitted()) {
      return true;
    }
    BitSet omitted = omitted(row);
    for (BoundDefinition definition : definitions) {
      if (definition.usedColumns().intersects(omitted) && !rejects(definition, row, omitted)) {
        return false;
      }
    }
    return true;
  }

  /**
   * The outputs of the definitions that select a row, by their positions in {@link #definitions}.
   * The others are left out, so that a row costs the same however many there are.
   *
   * @param row one that {@link #canEvaluate} accepts, or none
   */
  SortedMap<Integer, List<Output>> evaluate(@Nullable SourceRow row) {
    SortedMap<Integer, List<Output>> outputs = new TreeMap<>();
    if (row == null) {
      return outputs;
    }
    IntConsumer select =
        i -> {
          List<Output> found = evaluate(definitions.get(i), row);
          if (!found.isEmpty()) {
            outputs.put(i, found);
          }
        };
    if (row.hasOmitted()) {
      BitSet omitted = omitted(row);
      IntStream.range(0, definitions.size())
          .filter(i -> !definitions.get(i).usedColumns().intersects(omitted))
          .forEach(select);
      return outputs;
    }
    for (Route route : routes.values()) {
      route.index().forEachCandidate(route.decoder().apply(row), select::accept);
    }
    return outputs;
  }

  /** Adds, with no outputs, the definitions that the row may have to leave or that are filling. */
  SortedMap<Integer, List<Output>> withFormer(
      RowRecord record, SortedMap<Integer, List<Output>> outputs) {
    if (outputs.size() < definitions.size()) {
      fillingPositions.forEach(i -> outputs.putIfAbsent(i, List.of()));
      record
          .definitions()
          .forEach(id -> {
            Integer position = positions.get(id);
            if (position != null) {
              outputs.putIfAbsent(position, List.of());
            }
          });
    }
    return outputs;
  }

  /** The outputs for a change's old row, if the source sent all that the definition reads of it. */
  List<Output> evaluateOld(BoundDefinition definition, @Nullable SourceRow row) {
    boolean isComplete =
        row != null
            && definition.usedColumns().stream()
                .allMatch(column ->
                    identityColumns.get(column) && row.length(column) != SourceRow.OMITTED);
    return row != null && isComplete ? evaluate(definition, row) : List.of();
  }

  private List<Output> evaluate(BoundDefinition definition, SourceRow row) {
    try {
      List<Output> outputs = definition.projection().evaluate(definition.decoder().apply(row));
      long bytes = 0;
      for (Output output : outputs) {
        bytes += output.data().length;
        if (output.data().length > MAX_ROW_BYTES) {
          monitor.skippedRow(
              table.name(), "its JSON is over the limit of " + (MAX_ROW_BYTES >> 20) + " MiB.");
          return List.of();
        }
      }
      if (bytes > MAX_BYTES_IN_ALL_BUCKETS) {
        monitor.skippedRow(
            table.name(),
            "its copies in all its buckets are over the limit of "
                + (MAX_BYTES_IN_ALL_BUCKETS >> 20)
                + " MiB.");
        return List.of();
      }
      return outputs;
    } catch (EvaluationException e) {
      monitor.skippedRow(table.name(), String.valueOf(e.getMessage()));
      return List.of();
    }
  }

  private static boolean rejects(BoundDefinition definition, SourceRow row, BitSet omitted) {
    try {
      return definition.projection().rejects(definition.decoder().apply(row), omitted);
    } catch (EvaluationException _) {
      // Evaluating the whole row will report it.
      return false;
    }
  }
}

package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.sluice.plan.BoundProjection;
import dev.sluice.plan.Output;
import dev.sluice.plan.RowProjection;
import dev.sluice.plan.ValueFormat;
import dev.sluice.routing.PredicateIndex;
import dev.sluice.source.Source;
import dev.sluice.source.SourceRow;
import dev.sluice.source.TableShape;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Row;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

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

    for (Definition definition : followers) {
      RowProjection chosen = definition.projectionFor(table.name());
      BoundProjection projection = chosen.bind(table.name(), shape.columnNames());
      Route route =
          routes.computeIfAbsent(
              chosen.format(), format -> new Route(lazyDecoder(format), new PredicateIndex<>()));
      route.index().add(projection.rowFilter(), definitions.size());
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
    this.isFilling = definitions.stream().anyMatch(BoundDefinition::filling);
    this.hasEvents = definitions.stream().anyMatch(BoundDefinition::isEvent);
    shape.identityColumns().forEach(name -> identityColumns.set(shape.columnNames().indexOf(name)));
  }

  /** Making one may query the source, and the writer binds many tables that it never evaluates. */
  private Function<SourceRow, Row> lazyDecoder(ValueFormat format) {
    var decoder = SingletonSupplier.of(() -> source.decoder(shape, format));
    return row -> decoder.obtain().apply(row);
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
   * Each definition's outputs, in order, for a row that {@link #canEvaluate} accepts or for none.
   */
  List<List<Output>> evaluate(@Nullable SourceRow row) {
    if (row == null) {
      return Collections.nCopies(definitions.size(), List.of());
    }
    List<List<Output>> outputs =
        new ArrayList<>(Collections.nCopies(definitions.size(), List.of()));
    if (row.hasOmitted()) {
      BitSet omitted = omitted(row);
      for (int i = 0; i < outputs.size(); i++) {
        if (!definitions.get(i).usedColumns().intersects(omitted)) {
          outputs.set(i, evaluate(definitions.get(i), row));
        }
      }
      return outputs;
    }
    for (Route route : routes.values()) {
      route
          .index()
          .forEachCandidate(
              route.decoder().apply(row), i -> outputs.set(i, evaluate(definitions.get(i), row)));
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

  static boolean selectsAny(List<List<Output>> outputs) {
    for (List<Output> ofDefinition : outputs) {
      if (!ofDefinition.isEmpty()) {
        return true;
      }
    }
    return false;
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

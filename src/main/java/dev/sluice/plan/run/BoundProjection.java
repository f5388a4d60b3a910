package dev.sluice.plan.run;

import dev.sluice.plan.RowProjection;
import dev.sluice.plan.RowProjection.ClientRow;
import dev.sluice.plan.RowProjection.LookupValues;
import dev.sluice.plan.Selection;
import dev.sluice.plan.TableName;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Key;
import dev.sluice.sql.NumericOperands;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Row;
import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A row projection prepared for one table's columns. Not thread-safe: each thread binds its own.
 */
public final class BoundProjection {
  private static final byte[] NO_ID = {};
  private static final Row NO_ROW = _ -> Value.NULL;

  private final String outputTable;
  private final int firstColumnSlot;
  private final Selection selection;
  private final List<Expr> keys;
  private final List<Expr> lookupValues;
  private final @Nullable RowEncoder encoder;
  private final BitSet usedColumns;
  private final boolean hasOneOutput;
  private final List<Precondition> preconditions = new ArrayList<>();
  private final RowMatcher matcher = new RowMatcher();

  /** A filter or key that can rule a row out by itself, and the columns it reads. */
  private record Precondition(Predicate<Matcher> isMet, BitSet columns) {}

  /** The values of each row will come in the order of {@code columns}. */
  public BoundProjection(RowProjection projection, TableName table, List<String> columns) {
    outputTable = projection.clientTable(table.name());
    firstColumnSlot = projection.selection().slotCount();
    var binder = new ColumnBinder(projection.table(), table, columns, firstColumnSlot);
    selection = binder.bind(projection.selection());
    keys = binder.bind(projection.keys());
    switch (projection.payload()) {
      case ClientRow row -> {
        encoder = new RowEncoder(row, binder);
        lookupValues = List.of();
      }
      case LookupValues lookup -> {
        encoder = null;
        lookupValues = binder.bind(lookup.values());
      }
    }
    usedColumns = binder.used();
    hasOneOutput =
        selection.expansions().isEmpty()
            && Stream.concat(keys.stream(), lookupValues.stream())
                .noneMatch(NumericOperands::occurIn);
    for (Expr term : selection.filter().operandsOf(Operator.AND)) {
      addPrecondition(term, term::holds);
    }
    for (Expr key : keys) {
      addPrecondition(key, scope -> !Key.spellings(key.evaluate(scope)).isEmpty());
    }
  }

  private void addPrecondition(Expr expr, Predicate<Matcher> isMet) {
    var columns = new BitSet();
    for (Expr node : expr.nodes()) {
      if (node instanceof Expr.Slot slot) {
        if (slot.index() < firstColumnSlot) {
          return;
        }
        columns.set(slot.index() - firstColumnSlot);
      }
    }
    preconditions.add(new Precondition(isMet, columns));
  }

  /** The table name that clients see. */
  public String outputTable() {
    return outputTable;
  }

  /** What a row must pass to yield anything, reading each column from the slot of its position. */
  public Expr rowFilter() {
    return selection
        .filter()
        .replaceLeaves(leaf ->
            leaf instanceof Expr.Slot(int slot) ? new Expr.Slot(slot - firstColumnSlot) : leaf);
  }

  /** The positions that {@link #evaluate} may read. */
  public BitSet usedColumns() {
    return (BitSet) usedColumns.clone();
  }

  /**
   * Whether the row surely yields nothing, whatever its missing columns hold. It reads none of
   * them.
   */
  public boolean rejects(Row row, BitSet missing) {
    matcher.row = row;
    try {
      for (Precondition precondition : preconditions) {
        if (!precondition.columns().intersects(missing) && !precondition.isMet().test(matcher)) {
          return true;
        }
      }
      return false;
    } catch (EvaluationException e) {
      // Left to the evaluation of the whole row, which reports it.
      return false;
    } finally {
      matcher.row = NO_ROW;
    }
  }

  /**
   * Returns the row's distinct outputs.
   *
   * @throws EvaluationException if a value is malformed; the row then yields nothing
   */
  public List<Output> evaluate(Row row) {
    matcher.row = row;
    try {
      return hasOneOutput ? evaluateOnce() : evaluateAll();
    } finally {
      // A row holds on to the buffer that it was read from.
      matcher.row = NO_ROW;
    }
  }

  private List<Output> evaluateOnce() {
    Key key = selection.filter().holds(matcher) ? matcher.tuple(keys) : null;
    Output output = key == null ? null : output(key);
    return output == null ? List.of() : List.of(output);
  }

  private List<Output> evaluateAll() {
    var outputs = new ArrayList<Output>();
    var seen = new HashSet<List<Key>>();
    matcher.resetCombinations();
    matcher.forEachMatch(
        selection,
        () -> {
          List<Key> entries = matcher.tuples(lookupValues);
          for (Key key : matcher.tuples(keys)) {
            for (Key values : entries) {
              if (seen.add(List.of(key, values))) {
                outputs.add(nextOutput(key, values, outputs));
              }
            }
          }
        });
    return outputs;
  }

  private Output nextOutput(Key key, Key values, List<Output> earlier) {
    if (encoder == null) {
      return new Output(key, NO_ID, values.json());
    }
    // A client row never reads an expansion, so it is the same under every key.
    return earlier.isEmpty()
        ? encoder.encode(key, matcher)
        : new Output(key, earlier.getFirst().id(), earlier.getFirst().data());
  }

  private @Nullable Output output(Key key) {
    if (encoder != null) {
      return encoder.encode(key, matcher);
    }
    Key values = matcher.tuple(lookupValues);
    return values == null ? null : new Output(key, NO_ID, values.json());
  }

  private final class RowMatcher extends Matcher {
    private Row row = NO_ROW;

    @Override
    public Value slot(int index) {
      return index < firstColumnSlot ? super.slot(index) : row.get(index - firstColumnSlot);
    }
  }
}

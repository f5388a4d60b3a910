package dev.sluice.plan.run;

import dev.sluice.plan.Selection;
import dev.sluice.plan.Selection.Expansion;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Json;
import dev.sluice.sql.JsonWriter;
import dev.sluice.sql.Key;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Scope;
import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a selection on a row or a request, which a subclass supplies. Not thread-safe. */
abstract class Matcher implements Scope {
  /** For one row or one request. The arrays that multiply may come from a client. */
  static final int MAX_COMBINATIONS = 1_000_000;

  private static final int MAX_SPELLINGS = 1 << 8;

  private final JsonWriter scratch = new JsonWriter(64);
  private Value[] slots = {};
  private int combinations;

  @Override
  public Value slot(int index) {
    return slots[index];
  }

  final void resetCombinations() {
    combinations = 0;
  }

  /** Runs the action once for each match, with the slots set to it. */
  final void forEachMatch(Selection selection, Runnable action) {
    if (selection.filter().holds(this)) {
      slots = new Value[selection.slotCount()];
      expand(selection.expansions(), 0, new ArrayList<>(), action);
    }
  }

  private void expand(
      List<Expansion> expansions, int level, List<List<Json.Entry>> parsed, Runnable action) {
    if (level == expansions.size()) {
      action.run();
      return;
    }
    Expansion expansion = expansions.get(level);
    if (level == parsed.size()) {
      parsed.add(Json.each(expansion.document().evaluate(this)));
    }
    for (Json.Entry entry : parsed.get(level)) {
      if (++combinations > MAX_COMBINATIONS) {
        throw new EvaluationException(
            "JSON arrays expand to more than the limit of " + MAX_COMBINATIONS + " combinations.");
      }
      slots[Selection.keySlot(level)] = entry.key();
      slots[Selection.valueSlot(level)] = entry.value();
      if (expansion.filter().holds(this)) {
        expand(expansions, level + 1, parsed, action);
      }
    }
  }

  /** The values as a tuple, in each combination of their {@linkplain Key#spellings spellings}. */
  final List<Key> tuples(List<Expr> expressions) {
    List<Value[]> tuples = List.<Value[]>of(new Value[expressions.size()]);
    for (int i = 0; i < expressions.size() && !tuples.isEmpty(); i++) {
      Value value = expressions.get(i).evaluate(this);
      List<Value> spellings =
          isKeptNull(value, expressions.get(i)) ? List.of(value) : Key.spellings(value);
      if (tuples.size() * spellings.size() > MAX_SPELLINGS) {
        throw new EvaluationException(
            "A query matches more than the limit of 8 numeric values at once.");
      }
      List<Value[]> longer = new ArrayList<>();
      for (Value[] tuple : tuples) {
        for (Value spelling : spellings) {
          longer.add(tuple.clone());
          longer.getLast()[i] = spelling;
        }
      }
      tuples = longer;
    }
    return tuples.stream().map(tuple -> Key.of(tuple, scratch)).toList();
  }

  /** The values as a tuple, or null if one of them can match nothing. */
  final @Nullable Key tuple(List<Expr> expressions) {
    if (expressions.isEmpty()) {
      return Key.EMPTY;
    }
    Value[] values = new Value[expressions.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = expressions.get(i).evaluate(this);
      if (!Key.canHold(values[i]) && !isKeptNull(values[i], expressions.get(i))) {
        return null;
      }
    }
    return Key.of(values, scratch);
  }

  private static boolean isKeptNull(Value value, Expr expr) {
    return value instanceof Value.Null
        && expr instanceof Expr.Call call
        && call.operator() == Operator.KEEP_NULL;
  }
}

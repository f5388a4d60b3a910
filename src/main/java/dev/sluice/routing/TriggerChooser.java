package dev.sluice.routing;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.routing.Trigger.Keys;
import dev.sluice.routing.Trigger.Range;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Chooses triggers for a filter, so that one of them fires for every row that passes it. */
final class TriggerChooser {
  private static final List<Trigger> ALWAYS = List.of(SimpleTests.truthOf(Expr.Literal.TRUE));

  // How much more often than a key these are taken to fire.
  private static final int CLOSED_RANGE = 2;
  private static final int BROAD = 8;

  private final ToDoubleFunction<Trigger> crowd;

  /**
   * @param crowd about how many filters already fire together with a trigger
   */
  TriggerChooser(ToDoubleFunction<Trigger> crowd) {
    this.crowd = crowd;
  }

  List<Trigger> choose(Expr filter) {
    return requireNonNullElse(triggers(filter), ALWAYS);
  }

  /** Null if no index serves the filter. */
  private @Nullable List<Trigger> triggers(Expr filter) {
    if (filter instanceof Expr.Call call && call.operator() == Operator.OR) {
      return ofEveryArm(call.arguments());
    }
    var options = new ArrayList<List<Trigger>>();
    var ranges = new LinkedHashMap<Subject, Range>();
    for (Expr term : filter.operandsOf(Operator.AND)) {
      if (term instanceof Expr.Call call
          && (call.operator() == Operator.OR || call.operator() == Operator.AND)) {
        List<Trigger> nested = triggers(term);
        if (nested != null) {
          options.add(nested);
        }
        continue;
      }
      for (Trigger trigger : SimpleTests.impliedBy(term)) {
        if (trigger instanceof Range range) {
          ranges.merge(range.subject(), range, Range::intersect);
        } else {
          options.add(List.of(trigger));
        }
      }
    }
    for (Range range : ranges.values()) {
      options.add(List.of(range));
    }
    return options.size() == 1 ? options.getFirst() : cheapest(options);
  }

  private @Nullable List<Trigger> ofEveryArm(List<Expr> arms) {
    var all = new ArrayList<Trigger>();
    for (Expr arm : arms) {
      List<Trigger> triggers = triggers(arm);
      if (triggers == null) {
        return null;
      }
      all.addAll(triggers);
    }
    return all;
  }

  private @Nullable List<Trigger> cheapest(List<List<Trigger>> options) {
    List<Trigger> best = null;
    double lowest = Double.POSITIVE_INFINITY;
    for (List<Trigger> option : options) {
      double cost = 0;
      for (Trigger trigger : option) {
        cost = Math.max(cost, cost(trigger));
      }
      if (cost < lowest) {
        lowest = cost;
        best = option;
      }
    }
    return best;
  }

  /**
   * A row pays for the crowd that it hits, so a filter joins the smallest: a test that thousands
   * share takes only the first few of them.
   */
  private double cost(Trigger trigger) {
    double together = 1 + crowd.applyAsDouble(trigger);
    return switch (trigger) {
      case Range range ->
          together * (range.low() == null || range.high() == null ? BROAD : CLOSED_RANGE);
      case Keys keys when SimpleTests.isTruth(keys) -> together * BROAD;
      // Length only settles ties.
      case Keys keys -> together + 1 - 1.0 / (1 + keys.hashes().length);
    };
  }
}

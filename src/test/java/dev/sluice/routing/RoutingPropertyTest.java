package dev.sluice.routing;

import static dev.sluice.routing.Filters.candidates;
import static dev.sluice.routing.Filters.column;
import static dev.sluice.routing.Filters.test;
import static dev.sluice.sql.Operator.ADD;
import static dev.sluice.sql.Operator.AND;
import static dev.sluice.sql.Operator.BETWEEN;
import static dev.sluice.sql.Operator.EQUAL;
import static dev.sluice.sql.Operator.IN_JSON;
import static dev.sluice.sql.Operator.IN_JSON_ARRAY;
import static dev.sluice.sql.Operator.IS;
import static dev.sluice.sql.Operator.IS_FALSE;
import static dev.sluice.sql.Operator.IS_NULL;
import static dev.sluice.sql.Operator.IS_TRUE;
import static dev.sluice.sql.Operator.JSON_VALUE;
import static dev.sluice.sql.Operator.LESS;
import static dev.sluice.sql.Operator.LESS_OR_EQUAL;
import static dev.sluice.sql.Operator.LOWER;
import static dev.sluice.sql.Operator.NOT;
import static dev.sluice.sql.Operator.NOT_EQUAL;
import static dev.sluice.sql.Operator.OR;
import static dev.sluice.sql.Operator.OVERLAPS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.Dice;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Row;
import dev.sluice.sql.Value;
import dev.sluice.sql.postgres.RecordedClauses;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compares the index with evaluating every filter, through random adds, removals and rows. */
class RoutingPropertyTest {
  private static final int SEEDS = Integer.getInteger("sluice.routing.seeds", 20);

  private static final List<Value> SCALARS =
      Dice.values(
          null,
          0,
          -0.0,
          0.0,
          1,
          1.0,
          2,
          2.5,
          -3,
          7,
          9007199254740993L,
          9007199254740992.0,
          9007199254740992L,
          Long.MAX_VALUE,
          0x1p63,
          Long.MIN_VALUE,
          -0x1p63,
          Double.POSITIVE_INFINITY,
          "",
          "1",
          "a",
          "A",
          "ab",
          "é",
          new byte[] {1},
          new byte[] {});
  private static final List<Value> DOCUMENTS =
      Dice.values(
          null,
          "[]",
          "[1,\"a\"]",
          "[1.0,null,2.5]",
          "{\"k\":2}",
          "{\"k\":\"a\"}",
          "7",
          "[1",
          "\"a\"",
          1);

  @Test
  void omitsNoMatchOfASyncConfigsFilter() {
    check(
        RoutingPropertyTest::syncTest,
        dice ->
            List.of(
                dice.oneIn(20) ? new Value.Real(Double.NaN) : dice.pick(SCALARS),
                dice.pick(SCALARS),
                dice.pick(SCALARS),
                dice.pick(DOCUMENTS)));
  }

  @Test
  void omitsNoMatchOfAShapesClause() throws IOException {
    var recorded = new RecordedClauses();
    List<Expr> tests = recorded.accepted().stream().map(recorded::filter).toList();
    check(dice -> dice.pick(tests), recorded::mixedRow);
  }

  private static Expr filter(Function<Dice, Expr> tests, Dice dice, int depth) {
    if (depth == 0) {
      return tests.apply(dice);
    }
    Object[] operands =
        Stream.generate(() -> filter(tests, dice, dice.below(depth)))
            .limit(2 + dice.below(2))
            .toArray();
    return dice.oneIn(8)
        ? test(dice.pick(List.of(NOT, IS_TRUE, IS_FALSE)), operands[0])
        : test(dice.oneIn(2) ? AND : OR, operands);
  }

  private static Expr syncTest(Dice dice) {
    Expr document = column(3);
    Expr x =
        switch (dice.below(8)) {
          case 0 -> test(LOWER, column(0));
          case 1 -> test(JSON_VALUE, document, "k");
          case 2 -> test(ADD, column(1), dice.below(3));
          default -> column(dice.below(3));
        };
    Supplier<Object> operand = () -> dice.oneIn(12) ? column(dice.below(3)) : dice.pick(SCALARS);
    Supplier<Operator> comparison =
        () -> dice.pick(List.of(EQUAL, IS, NOT_EQUAL, LESS, LESS_OR_EQUAL));
    Operator membership = dice.pick(List.of(IN_JSON, IN_JSON_ARRAY));
    return switch (dice.below(13)) {
      case 0, 1 -> test(comparison.get(), x, operand.get());
      case 2, 3 -> test(comparison.get(), operand.get(), x);
      case 4 -> Filters.in(x, Stream.generate(operand).limit(dice.below(5)));
      case 5 -> test(BETWEEN, x, operand.get(), operand.get());
      case 6 -> test(BETWEEN, operand.get(), x, operand.get());
      case 7 -> test(IS_NULL, x);
      case 8 -> dice.oneIn(3) ? new Expr.Literal(dice.pick(SCALARS)) : x;
      case 9 -> test(membership, x, dice.pick(DOCUMENTS));
      case 10 -> test(membership, operand.get(), document);
      case 11 -> test(OVERLAPS, document, dice.pick(DOCUMENTS));
      default -> test(OVERLAPS, dice.pick(DOCUMENTS), document);
    };
  }

  private record Subscriber(int number, Expr filter) {
    @Override
    public int hashCode() {
      return number;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Subscriber that && number == that.number;
    }
  }

  private static void check(Function<Dice, Expr> tests, Function<Dice, List<Value>> rows) {
    long matches = 0;
    long spared = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      var dice = new Dice(seed);
      var index = new PredicateIndex<Subscriber>();
      var live = new LinkedHashMap<Subscriber, PredicateIndex.Entry<Subscriber>>();
      for (int step = 0; step < 300 || !live.isEmpty(); step++) {
        if (step < 300 && (live.isEmpty() || !dice.oneIn(2 + seed % 3))) {
          var subscriber = new Subscriber(step, filter(tests, dice, dice.below(4)));
          live.put(subscriber, index.add(subscriber.filter(), subscriber));
        } else {
          index.remove(live.remove(dice.pick(List.copyOf(live.keySet()))));
        }
        List<Value> row = rows.apply(dice);
        List<Subscriber> reported = candidates(index, row::get);
        var found = new HashSet<>(reported);
        List<Subscriber> passed =
            live.keySet().stream().filter(each -> passes(each.filter(), row)).toList();
        if (found.size() < reported.size()
            || !found.containsAll(passed)
            || !live.keySet().containsAll(found)) {
          assertThat(reported)
              .as("seed %d, row %s", seed, row)
              .doesNotHaveDuplicates()
              .isSubsetOf(live.keySet())
              .containsAll(passed);
        }
        assertThat(index.isEmpty()).as("seed %d", seed).isEqualTo(live.isEmpty());
        matches += passed.size();
        spared += live.size() - found.size();
      }
    }
    assertThat(matches).isGreaterThan(1000L * SEEDS);
    assertThat(spared).isGreaterThan(1000L * SEEDS);
  }

  private static boolean passes(Expr filter, List<Value> row) {
    try {
      return filter.holds((Row) row::get);
    } catch (EvaluationException malformed) {
      return false;
    }
  }
}

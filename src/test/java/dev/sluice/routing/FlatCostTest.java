package dev.sluice.routing;

import static dev.sluice.routing.Filters.candidates;
import static dev.sluice.routing.Filters.column;
import static dev.sluice.routing.Filters.in;
import static dev.sluice.routing.Filters.row;
import static dev.sluice.routing.Filters.test;
import static dev.sluice.sql.Operator.ADD;
import static dev.sluice.sql.Operator.AND;
import static dev.sluice.sql.Operator.BETWEEN;
import static dev.sluice.sql.Operator.EQUAL;
import static dev.sluice.sql.Operator.IN_LIST;
import static dev.sluice.sql.Operator.IS_NULL;
import static dev.sluice.sql.Operator.LESS;
import static dev.sluice.sql.Operator.LESS_OR_EQUAL;
import static dev.sluice.sql.Operator.LIKE;
import static dev.sluice.sql.Operator.NOT;
import static dev.sluice.sql.Operator.NOT_EQUAL;
import static dev.sluice.sql.Operator.OR;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.sluice.sql.Expr;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Counts the index's steps and allocated bytes at a small population and at a large one. */
class FlatCostTest {
  private static final int SMALL = 200;
  private static final int LARGE = 20_000;
  private static final Expr TENANT = column(0);
  private static final Expr ID = column(1);
  private static final Expr NAME = column(2);
  private static final Expr RESIDUAL = test(NOT_EQUAL, NAME, "gone");
  private static final Expr SHARED = test(EQUAL, TENANT, 1);

  /** Filter number n passes the row with id 10n. */
  enum Kind {
    LIST_AND_RESIDUAL(n -> test(AND, list(n), RESIDUAL)),
    SHARED_KEY_AND_LIST(n -> test(AND, SHARED, list(n), RESIDUAL)),
    SHARED_LIST_AND_LIST(n -> test(AND, test(IN_LIST, TENANT, 1, 2), list(n))),
    SHARED_NULL_TEST_AND_KEY(
        n -> test(AND, test(NOT, test(IS_NULL, NAME)), test(EQUAL, ID, 10 * n))),
    SHARED_RANGE_AND_KEY(n -> test(AND, test(BETWEEN, TENANT, 0, 5), test(EQUAL, ID, 10 * n))),
    KEY_AND_OWN_SUBJECT(
        n -> test(AND, test(EQUAL, test(ADD, TENANT, n), n + 1), test(EQUAL, ID, 10 * n))),
    ARMS(n -> test(OR, list(n), test(EQUAL, TENANT, -n - 1))),
    SHARED_KEY_AND_RANGE(
        n -> test(AND, SHARED, test(LESS_OR_EQUAL, 10 * n, ID), test(LESS, ID, 10 * n + 9))),
    PREFIX(n -> test(LIKE, NAME, n + "/%")),
    ALL_THE_SAME(_ -> SHARED),
    UNINDEXABLE(n -> test(NOT, list(n + 1)));

    @SuppressWarnings("ImmutableEnumChecker")
    private final IntFunction<Expr> filter;

    Kind(IntFunction<Expr> filter) {
      this.filter = filter;
    }

    /** A balanced tree is twice as deep at the large population. */
    int growthAllowed() {
      return this == SHARED_KEY_AND_RANGE || this == PREFIX ? 3 : 2;
    }

    private static Expr list(int n) {
      return in(ID, IntStream.range(10 * n, 10 * n + 10).boxed());
    }
  }

  private record Cost(double steps, double bytes) {}

  @ParameterizedTest
  @EnumSource
  void costsAboutTheSameAtAHundredTimesThePopulation(Kind kind) {
    Map<String, Cost> small = measure(kind, SMALL);
    measure(kind, LARGE)
        .forEach((work, cost) -> {
          assertThat(cost.steps())
              .as("steps to " + work)
              .isPositive()
              .isLessThan(kind.growthAllowed() * small.get(work).steps());
          assertThat(cost.bytes())
              .as("bytes to " + work)
              .isLessThan(2 * small.get(work).bytes() + 500);
        });
  }

  private static Map<String, Cost> measure(Kind kind, int population) {
    var index = new PredicateIndex<Integer>();
    List<Expr> filters = IntStream.range(0, population).mapToObj(kind.filter).toList();
    var entries = new ArrayList<PredicateIndex.Entry<Integer>>(population);
    var costs = new HashMap<String, Cost>();
    costs.put("add", perCall(index, population, n -> entries.add(index.add(filters.get(n), n))));
    if (kind != Kind.ALL_THE_SAME && kind != Kind.UNINDEXABLE) {
      costs.put(
          "route",
          perCall(
              index,
              SMALL,
              i -> {
                int n = i * (population / SMALL);
                assertThat(candidates(index, row(1, 10 * n, n + "/x")))
                    .contains(n)
                    .hasSizeLessThan(10);
              }));
    }
    Collections.shuffle(entries, new Random(1));
    costs.put("remove", perCall(index, population, n -> index.remove(entries.get(n))));
    assertThat(index.isEmpty()).isTrue();
    return costs;
  }

  private static Cost perCall(PredicateIndex<?> index, int calls, IntConsumer call) {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long steps = index.steps();
    long bytes = threads.getCurrentThreadAllocatedBytes();
    IntStream.range(0, calls).forEach(call);
    return new Cost(
        (double) (index.steps() - steps) / calls,
        (double) (threads.getCurrentThreadAllocatedBytes() - bytes) / calls);
  }
}

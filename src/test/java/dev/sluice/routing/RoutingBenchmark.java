package dev.sluice.routing;

import static dev.sluice.routing.Filters.column;
import static dev.sluice.routing.Filters.test;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Row;
import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Run with {@code ./mvnw -q -Dquick -Pjmh -Djmh.include=RoutingBenchmark test-compile exec:exec}.
 * List items are UUIDs that no two shapes share, which makes the index as large as it can be.
 */
@Fork(
    value = 1,
    jvmArgsAppend = {"-XX:+UseG1GC", "-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 2, time = 700, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 4, time = 400, timeUnit = TimeUnit.MILLISECONDS)
public class RoutingBenchmark {
  private static final Expr CATEGORY = column(0);
  private static final Expr RESIDUAL = test(Operator.NOT_EQUAL, column(1), "archived");
  private static final Expr TENANT = test(Operator.EQUAL, column(2), 1);

  private static Value item(long number) {
    return Value.Text.of(
        new UUID(number * 0x9e3779b97f4a7c15L, number * 0xbf58476d1ce4e5b9L).toString());
  }

  private static Expr list(long shape, int items) {
    var operands = new ArrayList<>(List.of(CATEGORY));
    for (int i = 0; i < items; i++) {
      operands.add(new Expr.Literal(item(shape * items + i)));
    }
    return Expr.call(Operator.IN_LIST, operands);
  }

  @State(Scope.Thread)
  public static class Churn {
    @Param({"100", "1000", "20000", "100000"})
    public int shapes;

    @Param({"10", "45", "150"})
    public int items;

    @Param({"IN", "NOT_IN"})
    public String list;

    private final PredicateIndex<Object> index = new PredicateIndex<>();
    private PredicateIndex.Entry<Object>[] entries;
    private final SplittableRandom random = new SplittableRandom(1);
    private long made;
    private Expr fresh;
    private int place;
    private PredicateIndex.Entry<Object> entry;

    @Setup
    @SuppressWarnings("unchecked")
    public void fill() {
      entries = (PredicateIndex.Entry<Object>[]) new PredicateIndex.Entry<?>[shapes];
      Arrays.setAll(entries, _ -> index.add(newFilter(), this));
      entry = entries[place];
    }

    @Setup(Level.Invocation)
    public void prepare() {
      entries[place] = entry;
      place = random.nextInt(shapes);
      entry = entries[place];
      fresh = newFilter();
    }

    private Expr newFilter() {
      Expr test = list(made++, items);
      return Expr.call(
          Operator.AND, list.equals("IN") ? test : Expr.call(Operator.NOT, test), RESIDUAL);
    }
  }

  /** One removal of a random shape and one add of a new one, together. */
  @Benchmark
  @BenchmarkMode(Mode.AverageTime)
  @OutputTimeUnit(TimeUnit.MICROSECONDS)
  public void removeAndAdd(Churn churn) {
    churn.index.remove(churn.entry);
    churn.entry = churn.index.add(churn.fresh, churn);
  }

  @State(Scope.Thread)
  public static class Changes {
    @Param({"100", "20000"})
    public int shapes;

    @Param({"10", "150"})
    public int items;

    private final PredicateIndex<Expr> index = new PredicateIndex<>();
    private final Row[] rows = new Row[1 << 16];
    private int next;
    private int matches;

    @Setup
    public void fill() {
      for (int shape = 0; shape < shapes; shape++) {
        Expr filter = Expr.call(Operator.AND, TENANT, list(shape, items), RESIDUAL);
        index.add(filter, filter);
      }
      var random = new SplittableRandom(1);
      Arrays.setAll(rows, _ -> Filters.row(item(random.nextInt(shapes * items)), "open", 1));
      for (int i = 0; i < 100; i++) {
        assertThat(match()).isEqualTo(1);
      }
    }

    private Row nextRow() {
      matches = 0;
      return rows[next++ & (rows.length - 1)];
    }

    private int match() {
      Row row = nextRow();
      index.forEachCandidate(row, filter -> matches += filter.holds(row) ? 1 : 0);
      return matches;
    }
  }

  /** Changes a second, each of which concerns one shape. All shapes share a test of the tenant. */
  @Benchmark
  public int route(Changes changes) {
    changes.index.forEachCandidate(changes.nextRow(), _ -> changes.matches++);
    return changes.matches;
  }

  /** The same, with each candidate's whole filter evaluated. */
  @Benchmark
  public int routeAndEvaluate(Changes changes) {
    return changes.match();
  }
}

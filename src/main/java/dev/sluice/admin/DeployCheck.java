package dev.sluice.admin;

import dev.sluice.plan.SnapshotFilter;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.WriteCheckpointEvents;
import dev.sluice.plan.compiler.Compilation;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.compiler.SourceSchema;
import dev.sluice.source.ColumnProblems;
import dev.sluice.source.ReadEstimate;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.source.SourceTable;
import dev.sluice.source.TableShape;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Everything that a sync config must pass before it is stored, wherever it comes from. */
public final class DeployCheck {
  private static final Logger LOG = LoggerFactory.getLogger(DeployCheck.class);
  private static final int MAX_REJECTIONS = 20;
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  /**
   * What decides whether the source accepts a filter. Tenants' copies of a table agree in it, so
   * one is tried for all.
   *
   * @param names those parts of the table's name that the filter may mention
   */
  private record Trial(SnapshotFilter filter, List<TableShape.Column> columns, List<String> names) {
    static Trial of(SnapshotFilter filter, TableShape table) {
      String sql = filter.sql().toLowerCase(Locale.ROOT);
      return new Trial(
          filter,
          table.columns(),
          Stream.of(table.name().schema(), table.name().name())
              .filter(name -> sql.contains(name.toLowerCase(Locale.ROOT)))
              .toList());
    }
  }

  private DeployCheck() {}

  /**
   * Compiles a config that comes from a file. A missing column does not keep the service from
   * starting, so only snapshot filters and a write-checkpoint event that selects {@code *} are
   * checked against the source.
   *
   * @throws SourceException if the source has to be asked and cannot be
   */
  public static Compilation compile(String yaml, Source source) {
    Compilation alone = PlanCompiler.compile(yaml, source.defaultSchema());
    SyncPlan plan = alone.plan();
    return plan == null || !needsSource(plan) ? alone : checkRequired(yaml, plan, source, false);
  }

  /**
   * Compiles a config that comes through the API. It is checked against the source whenever that
   * answers, and a condition on a missing column is then an error.
   *
   * @throws SourceException if the source has to be asked and cannot be
   */
  static Compilation compileStrictly(String yaml, Source source) {
    Compilation alone = PlanCompiler.compile(yaml, source.defaultSchema());
    SyncPlan plan = alone.plan();
    if (plan == null) {
      return alone;
    }
    if (needsSource(plan)) {
      return checkRequired(yaml, plan, source, true);
    }
    try {
      // Types and suggestions cost further queries, which a sound config need not wait for.
      return ColumnProblems.of(plan, describePromptly(plan, source)).isEmpty()
          ? alone
          : check(yaml, plan, source, true);
    } catch (SourceException e) {
      LOG.warn("The sync config could not be checked against the source. {}", e.getMessage());
      return alone;
    }
  }

  private static boolean needsSource(SyncPlan plan) {
    return !plan.snapshotFilters().isEmpty() || WriteCheckpointEvents.dependOnColumns(plan);
  }

  /**
   * A source that is down takes the pool's whole timeout to say so. One that is only slow to
   * describe many tables shows itself by answering a simpler question.
   */
  private static List<SourceTable> describePromptly(SyncPlan plan, Source source) {
    Executor threads = Thread::startVirtualThread;
    var tables = CompletableFuture.supplyAsync(() -> source.describe(plan.tables()), threads);
    var sign =
        CompletableFuture.supplyAsync(
            () -> tables.isDone() ? null : source.tableNames(),
            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, threads));
    try {
      CompletableFuture.anyOf(tables, sign)
          .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
          .join();
      return tables.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof TimeoutException) {
        throw new SourceException("It has not answered within " + PATIENCE.toSeconds() + " s.", e);
      }
      throw e.getCause() instanceof SourceException cause ? cause : e;
    }
  }

  private static Compilation checkRequired(
      String yaml, SyncPlan plan, Source source, boolean isStrict) {
    try {
      return check(yaml, plan, source, isStrict);
    } catch (SourceException e) {
      throw new SourceException(
          "The sync config's snapshot filters or write-checkpoint events have to be checked"
              + " against the source first. "
              + e.getMessage(),
          e);
    }
  }

  private static Compilation check(String yaml, SyncPlan plan, Source source, boolean isStrict) {
    List<SourceTable> tables = source.describe(plan.tables());
    SourceSchema schema = SourceSchemas.of(tables, source.tableNames(), source, isStrict);
    return withFiltersTried(
        PlanCompiler.compile(yaml, source.defaultSchema(), schema), tables, source);
  }

  /** Adds an error for each filter that the source rejects for one of these tables. */
  static Compilation withFiltersTried(
      Compilation compiled, List<SourceTable> tables, Source source) {
    SyncPlan plan = compiled.plan();
    if (plan == null) {
      return compiled;
    }
    Compilation checked = compiled;
    Set<Trial> tried = new HashSet<>();
    Set<SnapshotFilter> run = new HashSet<>();
    for (SourceTable table : tables) {
      TableShape shape = table.shape();
      SnapshotFilter filter = plan.snapshotFilterFor(shape.name()).orElse(null);
      if (filter == null || !table.readable() || !tried.add(Trial.of(filter, shape))) {
        continue;
      }
      // Running a filter once shows whether it writes. Further tables need only fit it.
      Optional<String> reason =
          run.add(filter)
              ? run(filter, shape, source)
              : source.findMisfit(shape.name(), filter.sql());
      if (reason.isPresent()) {
        String message =
            "The source rejects the snapshot filter `%s` for table %s: %s."
                .formatted(filter.pattern(), shape.name(), reason.get());
        checked = checked.withDiagnostic(filter, true, message);
        if (checked.errors().size() == MAX_REJECTIONS) {
          break;
        }
      }
    }
    return checked;
  }

  private static Optional<String> run(SnapshotFilter filter, TableShape table, Source source) {
    var read = new ReadFilter(filter.sql(), ReadFilter.EVERYTHING.rowFilters(), null);
    return source.estimate(table, read) instanceof ReadEstimate.Rejected(String reason)
        ? Optional.of(reason)
        : Optional.empty();
  }
}

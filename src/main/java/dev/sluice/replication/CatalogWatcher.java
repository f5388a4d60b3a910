package dev.sluice.replication;

import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TablePattern;
import dev.sluice.source.CatalogStamp;
import dev.sluice.source.Source;
import dev.sluice.source.SourceTable;
import dev.sluice.source.StampedTables;
import dev.sluice.source.StreamEvent;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreListener;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hands the writer a survey whenever the newest plan or its tables have changed, and has it drop
 * the shapes whose tables have.
 *
 * <p>The stream is silent about such changes, so checkpoints wait whenever one is known and not yet
 * applied, and whenever the last look at the catalog is older than the stream: after a start, and
 * after a survey has waited long for its turn.
 */
final class CatalogWatcher implements StoreListener {
  private static final String FAILURE = "catalog";
  private static final String TABLES = "tables";

  /** Hints cost checkpoints at most about one part in this many of the time. */
  private static final int HINT_REST = 200;

  /** Asks for a survey that sees some transactions. A doubt is settled by finding no change. */
  private record Question(List<Long> transactionIds, boolean isDoubt) {}

  final Redescriptions redescriptions = new Redescriptions(this::lookSoon);

  private final Source source;
  private final Deployments deployments;
  private final ShapeRegistry shapes;
  private final Inbox inbox;
  private final BatchBuilder batch;
  private final Monitor monitor;
  private final Duration interval;
  private final Doorbell bell;

  private final ConcurrentLinkedQueue<Question> questions = new ConcurrentLinkedQueue<>();

  private volatile List<Deployment> running = List.of();
  private volatile CatalogStamp stamp = CatalogStamp.NONE;
  private volatile boolean isUnsure = true;
  private volatile boolean isHandingOver;
  private volatile boolean hasPartitions;
  private volatile long surveyNanos;
  private long nextHintAt = System.nanoTime();
  private long nextLookAt = System.nanoTime();
  private int surveyedVersion;
  private Survey.@Nullable Digest surveyed;

  CatalogWatcher(
      Source source,
      LogStore log,
      Deployments deployments,
      ShapeRegistry shapes,
      Inbox inbox,
      BatchBuilder batch,
      Monitor monitor,
      Duration interval) {
    this.source = source;
    this.deployments = deployments;
    this.inbox = inbox;
    this.monitor = monitor;
    this.interval = interval;
    this.batch = batch;
    this.shapes = shapes;
    bell = new Doorbell(inbox);
    surveyed =
        log.document(Documents.SURVEYED)
            .map(text -> Documents.read(text, Survey.Digest.class))
            .orElse(null);
  }

  @Override
  public void planSaved() {
    bell.ring();
  }

  /** This transaction has shown the writer a table that it did not expect. */
  void askAbout(StreamEvent.Begin transaction) {
    ask(transaction, false);
  }

  /** This transaction has written to a table that no query names, but whose parent one may name. */
  void askIfPartition(StreamEvent.Begin transaction) {
    if (hasPartitions
        || shapes.tables.all().stream().anyMatch(table -> table.schema.hasPartitionsStreamed())) {
      ask(transaction, true);
    }
  }

  /** Takes a hint, if it can be spared the time. For the stream's reader only. */
  void mayHaveChanged(StreamEvent.Begin transaction) {
    long now = System.nanoTime();
    if (!isHandingOver && now - nextHintAt >= 0) {
      nextHintAt = now + HINT_REST * surveyNanos;
      ask(transaction, true);
    }
  }

  /** As a hint, but holds no checkpoint. For the writer only. */
  private void lookSoon() {
    long now = System.nanoTime();
    if (now - nextLookAt >= 0) {
      nextLookAt = now + HINT_REST * surveyNanos;
      bell.ring();
    }
  }

  /** The {@link #stamp} is out of date. */
  void askAgain() {
    ask(new Question(List.of(), false));
  }

  private void ask(StreamEvent.Begin transaction, boolean isDoubt) {
    ask(new Question(List.of(transaction.transactionId()), isDoubt));
  }

  private void ask(Question question) {
    questions.add(question);
    bell.ring();
  }

  /** Of the tables that grant access, as of the last survey that has taken effect. */
  CatalogStamp stamp() {
    return stamp;
  }

  boolean hasNewerPlanThan(List<Deployment> running) {
    return deployments.latestVersion()
        > running.stream().mapToInt(Deployment::version).max().orElse(0);
  }

  /** While true, the log may lack changes that the stream has passed. */
  boolean hasOpenQuestions() {
    return isUnsure || !questions.isEmpty();
  }

  private void answered(int count) {
    for (int i = 0; i < count; i++) {
      questions.remove();
    }
    isUnsure = false;
  }

  /** The tables of running plans stay in every survey, or they would be taken for dropped. */
  void alsoWatch(List<Deployment> running) {
    this.running = running;
  }

  /** Runs until interrupted. The writer calls {@code apply}. */
  void watch(Consumer<Survey> apply) {
    bell.answer(
        interval,
        () -> {
          try {
            redescriptions.settleBy(source, () -> look(apply));
            monitor.report(FAILURE, List.of());
          } catch (CancellationException e) {
            throw e;
          } catch (RuntimeException e) {
            if (!Thread.currentThread().isInterrupted()) {
              monitor.failed(
                  FAILURE,
                  "Could not compare the sync config and the shapes with the source's tables",
                  e);
            }
          }
        });
  }

  /** One description of the tables serves both the plans and the shapes. */
  private void look(Consumer<Survey> apply) {
    int version = deployments.latestVersion();
    long start = System.nanoTime();
    List<Question> asked = List.copyOf(questions);
    if (!asked.isEmpty()) {
      source.awaitVisible(
          asked.stream()
              .flatMap(question -> question.transactionIds().stream())
              .mapToLong(Long::longValue)
              .toArray());
    }
    SyncPlan plan = version == 0 ? null : deployments.plan(version);
    Set<TablePattern> planned = new HashSet<>();
    Set<TablePattern> granting = new HashSet<>();
    Stream.concat(running.stream().map(Deployment::plan), Stream.ofNullable(plan))
        .forEach(each -> {
          planned.addAll(each.tables());
          each.lookups().forEach(lookup -> granting.add(lookup.table()));
        });
    var shaped = new ShapeSurvey(source, shapes.tables.all());
    Set<TablePattern> all = new HashSet<>(planned);
    all.addAll(shaped.patterns());
    StampedTables described =
        all.isEmpty()
            ? new StampedTables(List.of(), CatalogStamp.NONE)
            : source.describe(all, granting);
    Map<ShapeTable, ShapeSchema.Difference> changes = shaped.changesIn(described.tables());
    surveyNanos = System.nanoTime() - start;
    if (!changes.isEmpty()) {
      Threads.await(inbox.submit(0, () -> changes.forEach(shapes::dropAffected)));
    }
    if (plan == null) {
      settle(asked);
    } else {
      List<SourceTable> tables =
          described.tables().stream().filter(table -> isSelected(table, planned)).toList();
      compare(
          new Survey(version, deployments.generation(version), plan, tables),
          described.stamp(),
          asked,
          apply);
    }
  }

  /** A wildcard passes over a parent whose partitions are streamed, even if a shape names it. */
  private static boolean isSelected(SourceTable table, Set<TablePattern> patterns) {
    return patterns.stream()
        .anyMatch(pattern ->
            pattern.matches(table.name())
                && !(pattern.hasWildcardName() && table.streamedByPartition()));
  }

  private void compare(
      Survey survey, CatalogStamp taken, List<Question> asked, Consumer<Survey> apply) {
    hasPartitions = survey.tables().stream().anyMatch(SourceTable::streamedByPartition);
    // Even a change that has been undone counts, as the stream may not have reached the undoing.
    var found = new Survey.Digest(survey.digest().digest() + taken.digest());
    boolean hasChanged = !found.equals(surveyed);
    boolean isAllClear = !hasChanged && asked.stream().allMatch(Question::isDoubt);
    if (hasChanged) {
      isUnsure = true;
      // A fault in the publication looks like a change of tables, and clients could lose all rows.
      source.check();
    } else {
      stamp = taken;
    }
    if (isAllClear) {
      settle(asked);
    }
    if (!isAllClear || survey.version() != surveyedVersion) {
      handOver(() -> {
        apply.accept(survey);
        stamp = taken;
        if (hasChanged) {
          batch.putDocument(Documents.SURVEYED, found);
        }
        answered(isAllClear ? 0 : asked.size());
      });
      surveyedVersion = survey.version();
      surveyed = found;
    }
    monitor.report(TABLES, survey.problems());
  }

  /** By way of the writer, which then offers a checkpoint. */
  private void settle(List<Question> asked) {
    if (hasOpenQuestions()) {
      Threads.await(inbox.submit(0, () -> answered(asked.size())));
    }
  }

  /** Has the writer do this once the stream has passed what the survey saw. */
  private void handOver(Runnable apply) {
    long start = System.nanoTime();
    isHandingOver = true;
    try {
      Threads.await(inbox.submit(source.mark(), apply));
    } finally {
      isHandingOver = false;
    }
    if (System.nanoTime() - start > interval.toNanos()) {
      // A task of its own, so that the checkpoint which the survey has cleared comes first.
      Threads.await(inbox.submit(0, () -> isUnsure = true));
      bell.ring();
    }
  }
}

package dev.sluice.replication;

import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
import dev.sluice.source.Problem;
import dev.sluice.source.Source;
import dev.sluice.source.SourceTable;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.TableShape;
import dev.sluice.store.LogStore;
import dev.sluice.store.StoreListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Hands the writer a survey whenever the newest plan or the source's tables have changed. */
final class CatalogWatcher implements StoreListener {
  private static final String FAILURE = "catalog";
  private static final String TABLES = "tables";

  /** What decides how a table is replicated; its size changes all the time and is left out. */
  private record Traits(
      TableShape shape, List<String> key, String revision, boolean streamed, boolean readable) {}

  /**
   * Stored while questions are open, since the stream will not raise them again after a restart.
   */
  record Question(long commitPosition) {}

  private final Source source;
  private final Deployments deployments;
  private final Inbox inbox;
  private final BatchBuilder batch;
  private final Monitor monitor;
  private final Duration interval;
  private final Semaphore wake = new Semaphore(1);

  /** The transactions, in order, that showed the writer a table it did not expect. */
  private final ConcurrentLinkedQueue<StreamEvent.Begin> questions = new ConcurrentLinkedQueue<>();

  private volatile Set<TablePattern> runningPatterns = Set.of();
  private boolean hasStoredQuestion;
  private int surveyedVersion;
  private List<Traits> surveyedTraits = List.of();

  CatalogWatcher(
      Source source,
      LogStore log,
      Deployments deployments,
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
    hasStoredQuestion = log.document(Documents.QUESTION).isPresent();
  }

  @Override
  public void planSaved() {
    wake.release();
  }

  /** Asks for a survey that sees this transaction. For the writer only. */
  void askAbout(StreamEvent.Begin transaction) {
    questions.add(transaction);
    hasStoredQuestion = true;
    batch.putDocument(Documents.QUESTION, new Question(transaction.commitPosition()));
    wake.release();
  }

  /** While true, the log may lack changes that the stream has passed. For the writer only. */
  boolean hasOpenQuestions() {
    return hasStoredQuestion;
  }

  private void answered(int count) {
    for (int i = 0; i < count; i++) {
      questions.remove();
    }
    if (hasStoredQuestion && questions.isEmpty()) {
      hasStoredQuestion = false;
      batch.deleteDocument(Documents.QUESTION);
    }
  }

  /** The tables of running plans stay in every survey, or they would be taken for dropped. */
  void alsoWatch(Set<TablePattern> patterns) {
    runningPatterns = patterns;
  }

  /** Runs until interrupted. The writer calls {@code apply}. */
  void watch(Consumer<Survey> apply) {
    try {
      while (true) {
        if (wake.tryAcquire(interval.toMillis(), TimeUnit.MILLISECONDS)) {
          wake.drainPermits();
        }
        try {
          survey(apply);
          monitor.report(FAILURE, List.of());
        } catch (CancellationException _) {
          return;
        } catch (RuntimeException e) {
          if (Thread.currentThread().isInterrupted()) {
            return;
          }
          monitor.failed(FAILURE, "Could not compare the sync config with the source's tables", e);
        }
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void survey(Consumer<Survey> apply) {
    int version = deployments.latestVersion();
    if (version == 0) {
      return;
    }
    long[] asked = questions.stream().mapToLong(StreamEvent.Begin::transactionId).toArray();
    if (asked.length > 0) {
      source.awaitVisible(asked);
    }
    SyncPlan plan = deployments.plan(version);
    Set<TablePattern> patterns = new HashSet<>(runningPatterns);
    patterns.addAll(plan.tables());
    List<SourceTable> tables = source.describe(patterns);
    List<Traits> traits =
        tables.stream()
            .map(table ->
                new Traits(
                    table.shape(),
                    table.key(),
                    table.revision(),
                    table.streamed(),
                    table.readable()))
            .toList();
    if (asked.length > 0 || version != surveyedVersion || !traits.equals(surveyedTraits)) {
      if (!tables.stream().allMatch(SourceTable::streamed)) {
        // Without the publication every table looks unpublished, and clients would lose all rows.
        source.check();
      }
      var survey = new Survey(version, deployments.generation(version), plan, tables);
      Threads.await(
          inbox.submit(
              source.mark(),
              () -> {
                apply.accept(survey);
                answered(asked.length);
              }));
      surveyedVersion = version;
      surveyedTraits = traits;
    }
    monitor.report(TABLES, problems(plan, tables));
  }

  private static List<Problem> problems(SyncPlan plan, List<SourceTable> tables) {
    List<Problem> problems = new ArrayList<>();
    Set<TableName> found = new HashSet<>();
    for (SourceTable table : tables) {
      found.add(table.shape().name());
      problems.addAll(table.problems());
    }
    for (TablePattern pattern : plan.tables()) {
      var name = new TableName(pattern.schema(), pattern.name());
      if (!pattern.hasWildcard() && !found.contains(name)) {
        problems.add(
            new Problem(
                false, "Table " + name + " does not exist. It counts as empty until it does."));
      }
    }
    return problems;
  }
}

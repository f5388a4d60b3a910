package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.TableName;
import dev.sluice.plan.TablePattern;
import dev.sluice.source.Imprint;
import dev.sluice.source.Problem;
import dev.sluice.source.Source;
import dev.sluice.source.SourceTable;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.TableShape;
import dev.sluice.store.LogStore;
import dev.sluice.store.Sha256;
import dev.sluice.store.StoreListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands the writer a survey whenever the newest plan or the source's tables have changed.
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

  /** Asks for a survey that sees a transaction. A doubt is settled by finding no change. */
  private record Question(long transactionId, boolean isDoubt) {}

  /** What decides how a table is replicated; its size changes all the time and is left out. */
  private record Traits(
      TableName name,
      TableShape shape,
      List<String> key,
      String revision,
      String continuity,
      Imprint imprint,
      boolean readable) {
    static Traits of(SourceTable table) {
      return new Traits(
          table.name(),
          table.shape(),
          table.key(),
          table.revision(),
          table.continuity(),
          table.imprint(),
          table.readable());
    }
  }

  /**
   * Stored with each survey's outcome, so that the next start can tell whether tables have changed.
   */
  record Surveyed(String digest) {
    static Surveyed of(Survey survey) {
      String traits = survey.streamed().stream().map(Traits::of).toList().toString();
      return new Surveyed(HexFormat.of().formatHex(Sha256.of(traits.getBytes(UTF_8))));
    }
  }

  private final Source source;
  private final Deployments deployments;
  private final Inbox inbox;
  private final BatchBuilder batch;
  private final Monitor monitor;
  private final Duration interval;
  private final Semaphore wake = new Semaphore(1);

  private final ConcurrentLinkedQueue<Question> questions = new ConcurrentLinkedQueue<>();

  private volatile Set<TablePattern> runningPatterns = Set.of();
  private volatile boolean isUnsure = true;
  private volatile boolean isHandingOver;
  private volatile boolean hasPartitions;
  private volatile long surveyNanos;
  private long nextHintAt = System.nanoTime();
  private int surveyedVersion;
  private @Nullable Surveyed surveyed;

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
    surveyed =
        log.document(Documents.SURVEYED)
            .map(text -> Documents.read(text, Surveyed.class))
            .orElse(null);
  }

  @Override
  public void planSaved() {
    wake.release();
  }

  /** This transaction has shown the writer a table that it did not expect. */
  void askAbout(StreamEvent.Begin transaction) {
    ask(transaction, false);
  }

  /** This transaction has written to a table that no query names, but whose parent one may name. */
  void askIfPartition(StreamEvent.Begin transaction) {
    if (hasPartitions) {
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

  private void ask(StreamEvent.Begin transaction, boolean isDoubt) {
    questions.add(new Question(transaction.transactionId(), isDoubt));
    wake.release();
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
      questions.clear();
      return;
    }
    long start = System.nanoTime();
    List<Question> asked = List.copyOf(questions);
    if (!asked.isEmpty()) {
      source.awaitVisible(asked.stream().mapToLong(Question::transactionId).toArray());
    }
    SyncPlan plan = deployments.plan(version);
    Set<TablePattern> patterns = new HashSet<>(runningPatterns);
    patterns.addAll(plan.tables());
    var survey =
        new Survey(version, deployments.generation(version), plan, source.describe(patterns));
    Surveyed found = Surveyed.of(survey);
    surveyNanos = System.nanoTime() - start;
    hasPartitions = survey.tables().stream().anyMatch(table -> !table.partitions().isEmpty());
    boolean hasChanged = !found.equals(surveyed);
    boolean isAllClear = !hasChanged && asked.stream().allMatch(Question::isDoubt);
    if (hasChanged) {
      isUnsure = true;
      // A fault in the publication looks like a change of tables, and clients could lose all rows.
      source.check();
    } else if (isAllClear && hasOpenQuestions()) {
      Threads.await(inbox.submit(0, () -> answered(asked.size())));
    }
    if (!isAllClear || version != surveyedVersion) {
      handOver(() -> {
        apply.accept(survey);
        if (hasChanged) {
          batch.putDocument(Documents.SURVEYED, found);
        }
        answered(isAllClear ? 0 : asked.size());
      });
      surveyedVersion = version;
      surveyed = found;
    }
    monitor.report(TABLES, problems(plan, survey.tables()));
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
      wake.release();
    }
  }

  private static List<Problem> problems(SyncPlan plan, List<SourceTable> tables) {
    List<Problem> problems = new ArrayList<>();
    Set<TableName> found = new HashSet<>();
    for (SourceTable table : tables) {
      found.add(table.name());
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

package dev.sluice.replication;

import dev.sluice.replication.ReplicationStatus.State;
import dev.sluice.replication.TrackedTable.Stage;
import dev.sluice.source.ChangeStream;
import dev.sluice.source.Source;
import dev.sluice.source.StreamEvent;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.LogStore;
import dev.sluice.store.LogWriter;
import dev.sluice.store.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replicates under one lease, until anything fails. Nothing in memory outlives it: the next writer
 * starts from the store, exactly as after a crash.
 */
final class Writer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Writer.class);
  private static final Duration IDLE_WAIT = Duration.ofMillis(500);

  /** From this part of a full batch on, the next one is built while it is stored. */
  private static final int OVERLAP_FROM_PART = 32;

  private static final String UNTIL_READ =
      "the tables that have changed or lost their place in the change stream have been read again";
  private static final String UNTIL_LEVEL =
      "the change stream has caught up with rows that were fetched for their large values."
          + " Tables with REPLICA IDENTITY FULL need no such fetch";

  private final Source source;
  private final LogStore log;
  private final Inbox inbox;
  private final Monitor monitor;
  private final Tuning tuning;
  private final BatchBuilder batch;
  private final CheckpointGate gate;
  private final Registry registry;
  private final Journal journal;
  private final CatalogWatcher catalog;
  private final AccessGuard guard;
  private final Followers followers;
  private final Precedence precedence;
  private final Retractor retractor;
  private final Snapshots snapshots;
  private final Shapes shapes;
  private final ChangeApplier changes;
  private final ManagedWriteCheckpoints writeCheckpoints;
  private final Janitor janitor;
  private final List<Thread> helpers = new ArrayList<>();
  private final boolean isRewound;
  private int registryRevision = -1;
  private boolean isActiveWhole;
  private boolean isSurveyed;

  Writer(
      Source source,
      LogStore log,
      LogWriter store,
      Deployments deployments,
      Inbox inbox,
      Monitor monitor,
      EventHandler observer,
      Tuning tuning,
      int maxShapes) {
    this.source = source;
    this.log = log;
    this.inbox = inbox;
    this.monitor = monitor;
    this.tuning = tuning;
    Progress stored = log.progress();
    batch = new BatchBuilder(Math.max(stored.lastOp(), log.rewoundAt()));
    isRewound = stored.lastOp() < batch.lastOp();
    gate = new CheckpointGate(stored);
    registry = new Registry(log, deployments, batch);
    var shapeRegistry = new ShapeRegistry(source, registry, batch, inbox, maxShapes);
    catalog =
        new CatalogWatcher(
            source,
            log,
            deployments,
            shapeRegistry,
            inbox,
            batch,
            monitor,
            tuning.catalogInterval());
    guard = new AccessGuard(source, registry, catalog);
    journal = new Journal(store, stored, batch, gate, guard, registry, monitor, tuning);
    followers = new Followers(registry, source, monitor, catalog);
    precedence = new Precedence(log, journal, batch, registry, tuning.batchBytes());
    var placer = new RowPlacer(batch, precedence);
    retractor = new Retractor(journal, batch, placer, followers, tuning);
    var recorder = new WriteCheckpointRecorder(journal, batch);
    writeCheckpoints =
        new ManagedWriteCheckpoints(log.writeCheckpoints(), source, inbox, journal, recorder);
    var events = new Events(List.of(new CustomWriteCheckpoints(recorder, monitor), observer));
    snapshots =
        new Snapshots(
            source, inbox, registry, followers, retractor, journal, batch, placer, events, monitor,
            tuning);

    var fills =
        new ShapeFill.Context(
            source, journal, batch, shapeRegistry, new ShapePlacer(shapeRegistry, batch), tuning);
    shapes = new Shapes(fills, log.requests(), inbox, snapshots.starter, maxShapes > 0);
    changes =
        new ChangeApplier(
            source, journal, batch, gate, followers, snapshots, retractor, placer, events, shapes,
            tuning);
    var reviver =
        new Reviver(log, inbox, journal, batch, registry, precedence, tuning.batchBytes() / 8);
    var held =
        new HeldValueSweeper(
            store.cleaner(),
            inbox,
            journal,
            batch,
            registry,
            followers,
            shapeRegistry.tables,
            tuning.batchBytes() / 8);
    var erasure = new ErasureSweep(log, store.cleaner(), inbox, batch, tuning.retention());
    janitor =
        new Janitor(log, store.cleaner(), reviver, erasure, held, monitor, tuning.retention());
  }

  /**
   * Ends only by an exception.
   *
   * @param isStuck whether earlier writers kept failing at the stored position
   */
  void run(String slot, boolean isStuck) {
    monitor.moved();
    startHelper("watchdog", new Watchdog(source, slot, inbox, journal, monitor, tuning));
    shapes.restore(log);
    if (isRewound) {
      giveUpSlot("The storage database has gone back to an earlier state.");
    } else if (isStuck && catalog.hasNewerPlanThan(registry.running())) {
      giveUpSlot("A new sync config is waiting behind a change that keeps failing.");
    }
    ensureSlot(slot);
    Refit.schedule(registry, source);
    finishRetractions();
    List<Runnable> subscriptions =
        List.of(log.subscribe(catalog), log.subscribe(writeCheckpoints), log.subscribe(shapes));
    try (ChangeStream stream = journal.resume(source, slot)) {
      catalog.alsoWatch(registry.running());
      startHelper("stream", new StreamReader(stream, inbox, catalog::mayHaveChanged, tuning));
      startHelper("catalog", () -> catalog.watch(this::reconcile));
      startHelper("write-checkpoints", writeCheckpoints);
      startHelper("shape-requests", shapes::takeRequests);

      startHelper("janitor", janitor);
      // A fault counts as mended only once the stream has moved, or one that recurs would flicker.
      inbox.post(journal.position() + 1, monitor::recovered);
      source.mark();
      while (true) {
        step();
      }
    } catch (ResumedStream.RewoundException e) {
      giveUpSlot(String.valueOf(e.getMessage()));
      throw e;
    } finally {
      subscriptions.forEach(Runnable::run);
    }
  }

  private void startHelper(String name, Runnable work) {
    Thread helper = Threads.named(name).newThread(work);
    helper.setUncaughtExceptionHandler((_, e) -> inbox.stop(new IllegalStateException(e)));
    helpers.add(helper);
    helper.start();
  }

  private void ensureSlot(String slot) {
    if (journal.position() != 0) {
      source.findGap(slot, journal.position()).ifPresent(this::giveUpSlot);
    }
    if (journal.position() != 0) {
      return;
    }
    // Creating the slot drops any other of its name. This commit fails if another process leads.
    journal.restartAt(0);
    LOG.info(
        "Creating replication slot {}. This waits for the source's open transactions to end.",
        slot);
    journal.restartAt(source.createSlot(slot));
  }

  private void giveUpSlot(String reason) {
    LOG.error(
        "{} Reading all tables again; clients keep the data they have until that is done.", reason);
    registry.tables().forEach(table -> registry.demote(table, Stage.BROKEN));
    shapes.dropAll("the change stream has a gap");
    journal.restartAt(0);
  }

  private void step() {
    List<TransactionPart> parts = inbox.take(taskPosition(), IDLE_WAIT);
    journal.throwIfFailed();
    Instant oldest = null;
    if (!parts.isEmpty()) {
      if (guard.isNeeded() && followers.followAny(parts)) {
        guard.check(parts);
      }
      monitor.followed();
      ReplicationMetrics.count(parts);
      oldest =
          parts.stream()
              .map(TransactionPart::begin)
              .filter(Objects::nonNull)
              .map(StreamEvent.Begin::committedAt)
              .findFirst()
              .orElse(null);
      monitor.behindSince(oldest);
      changes.apply(parts);
    }
    offerCheckpoint();
    if (journal.isCommitDue()) {
      // A small batch is committed here, which spares a lone write the change of thread.
      if (batch.bytes() >= tuning.batchBytes() / OVERLAP_FROM_PART && inbox.hasParts()) {
        journal.commitInBackground();
      } else {
        journal.commit();
      }
    }
    if (journal.isBetweenTransactions()) {
      monitor.behindSince(null);
      if (oldest != null) {
        ReplicationMetrics.DELAY.record(Duration.between(oldest, Instant.now()));
      }
    }
    if (inbox.runTask(taskPosition())) {
      offerCheckpoint();
      if (journal.isCommitDue()) {
        journal.commitInBackground();
      }
    }
  }

  private long taskPosition() {
    return journal.isBetweenTransactions() ? journal.position() : -1;
  }

  private void offerCheckpoint() {
    if (!journal.isBetweenTransactions()) {
      return;
    }
    precedence.restore();
    if (registryRevision != registry.revision()) {
      registry.switchIfReady();
      registryRevision = registry.revision();
      isActiveWhole = registry.isActiveWhole();
      catalog.alsoWatch(registry.running());
      if (isSurveyed) {
        snapshots.startMissing(Set.of());
      }
      monitor.enter(registry.isFilling() ? State.SNAPSHOTTING : State.STREAMING);
    }
    Deployment active = registry.active();
    if ((active != null && !isActiveWhole)
        || catalog.hasOpenQuestions()
        || !guard.allowsCheckpoint()) {
      monitor.checkpointsHeld(UNTIL_READ);
    } else {
      // Shapes need checkpoints even while there is no sync config.
      gate.offer(
          new Checkpoint(batch.lastOp(), journal.position(), active == null ? 0 : active.id()));
      monitor.checkpointsHeld(gate.isSetBack(journal.position()) ? UNTIL_LEVEL : null);
    }
  }

  private void reconcile(Survey survey) {
    Set<TrackedTable> untouched =
        new Reconciler(registry, survey, tuning.smallTableBytes(), LOG::info).reconcile();
    StaleGrants.withhold(registry, followers, survey);
    isSurveyed = true;
    snapshots.startMissing(untouched);
    finishRetractions();
  }

  private void finishRetractions() {
    for (TrackedTable table : registry.tables()) {
      if (!table.retracting.isEmpty()) {
        retractor.retract(table, table.retracting, false);
        table.retracting.clear();
        registry.changed(table);
      }
    }
  }

  @Override
  public void close() {
    helpers.forEach(Thread::interrupt);
    snapshots.close();
    shapes.close();
    guard.close();
    journal.close();
  }
}

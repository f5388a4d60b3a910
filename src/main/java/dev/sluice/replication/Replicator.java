package dev.sluice.replication;

import dev.sluice.replication.ReplicationStatus.State;
import dev.sluice.source.Problem;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.store.FencedException;
import dev.sluice.store.LogStore;
import dev.sluice.store.LogWriter;
import dev.sluice.store.StoreListener;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.backoff.BackOffExecution;
import org.springframework.util.backoff.ExponentialBackOff;

/** Replicates whenever this process can get the lease, and starts again after any failure. */
public final class Replicator implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Replicator.class);
  private static final Duration STANDBY_POLL = Duration.ofMillis(200);
  private static final Duration FIRST_RETRY = Duration.ofMillis(100);

  private static final Duration CLOSE_WAIT = Duration.ofSeconds(2);

  private static final String STOPPED = "Replication stopped and will be tried again";
  private static final String STUCK =
      "Replication keeps failing at the same change. To pass it and read all tables again, deploy or reprocess the sync config. The failure";

  private final Source source;
  private final LogStore log;
  private final Deployments deployments;
  private final String slot;
  private final EventHandler observer;
  private final Tuning tuning;
  private final Monitor monitor = new Monitor();
  private final Thread thread = Threads.named("writer").newThread(this::run);
  private final LeaderView leader = new LeaderView();
  private final Impasse impasse;
  private final StoreGuard guard;
  private BackOffExecution retries;
  private volatile Runnable deployOwnConfig = () -> {};
  private volatile boolean isOwnConfigDeployed;
  private volatile boolean mayLead = true;
  private volatile int maxShapes;
  private volatile boolean leading;
  private volatile boolean closed;

  public Replicator(Source source, LogStore log, Deployments deployments, String slotPrefix) {
    this(source, log, deployments, slotPrefix, _ -> {}, Tuning.forStore(log));
  }

  Replicator(
      Source source,
      LogStore log,
      Deployments deployments,
      String slotPrefix,
      EventHandler observer,
      Tuning tuning) {
    this.observer = observer;
    this.source = source;
    this.log = log;
    this.deployments = deployments;
    this.slot = slotName(slotPrefix, log.installationId());
    this.tuning = tuning;
    retries = backOff(tuning);
    impasse = new Impasse(log, tuning.stall());
    guard = new StoreGuard(source, log, slot);
  }

  public StoreGuard guard() {
    return guard;
  }

  /**
   * Before {@link #start}. Runs this action now if the source is admitted, and otherwise once it
   * is. It runs again after a rewind, which may have brought back an older sync config.
   */
  public void deployWith(Runnable action) {
    deployOwnConfig = action;
    if (guard.refusal().isEmpty()) {
      deployOnce();
    }
  }

  private void deployOnce() {
    if (!isOwnConfigDeployed) {
      deployOwnConfig.run();
      isOwnConfigDeployed = true;
    }
  }

  /** Before {@link #start}. Without it no shapes are made, and stored ones are dropped. */
  public void keepShapes(int max) {
    maxShapes = max;
  }

  /** Returns at once. */
  public void start() {
    guard.start();
    thread.start();
  }

  /** In place of {@link #start}, for a process that leaves replication to others. */
  public void standBy() {
    mayLead = false;
    monitor.standBy();
    start();
  }

  public static String slotName(String prefix, String installationId) {
    return prefix + installationId;
  }

  public ReplicationStatus status() {
    ReplicationStatus own = monitor.status();
    ReplicationStatus known = own.state() == State.STANDBY ? leader.status() : own;
    return guard
        .problem()
        .map(message ->
            known.with(
                known.state(),
                Stream.concat(Stream.of(new Problem(true, message)), known.problems().stream())
                    .toList(),
                known.lag()))
        .orElse(known);
  }

  public boolean holdsLease() {
    return leading;
  }

  /** The one slot that this installation keeps on the source. */
  public String slot() {
    return slot;
  }

  private void run() {
    try {
      while (!closed) {
        try {
          long rewoundAt = log.rewoundAt();
          Optional<LogWriter> lease = tryLead();
          if (lease.isEmpty()) {
            listen();
            continue;
          }
          leadUntilFailure(lease.get(), rewoundAt);
        } catch (RuntimeException | Error e) {
          if (closed) {
            return;
          }
          noteFailure(e);
        }
        Threads.sleep(Duration.ofMillis(retries.nextBackOff()));
      }
    } catch (CancellationException _) {
      // Closed while waiting.
    }
  }

  private Optional<LogWriter> tryLead() {
    if (!mayLead || !guard.admits()) {
      return Optional.empty();
    }
    deployOnce();
    return log.tryLead(tuning.lease());
  }

  private void noteFailure(Throwable cause) {
    retries = monitor.isFailing() ? retries : backOff(tuning);
    monitor.failed(impasse.failed(cause) ? STUCK : STOPPED, cause);
  }

  private static BackOffExecution backOff(Tuning tuning) {
    var backOff = new ExponentialBackOff(FIRST_RETRY.toMillis(), 2);
    backOff.setMaxInterval(tuning.longestRetry().toMillis());
    return backOff.start();
  }

  private void listen() {
    leader.hear(log.leaderReport());
    monitor.standBy();
    Threads.sleep(STANDBY_POLL);
  }

  private void leadUntilFailure(LogWriter store, long rewoundAt) {
    monitor.enter(State.STARTING);
    var inbox = new Inbox(tuning);
    try (store) {
      leading = true;
      Thread renewer = Threads.start("lease", () -> keepLease(store, inbox));
      Runnable unsubscribe =
          log.subscribe(
              new StoreListener() {
                @Override
                public void rewound() {
                  inbox.stop(new IllegalStateException("The storage database has gone back."));
                }
              });
      try {
        source.check();
        // A term that began before a rewind can commit nothing.
        if (guard.claim() && log.rewoundAt() == rewoundAt) {
          write(store, inbox);
        }
      } catch (SourceException e) {
        if (closed) {
          throw e;
        }
        // Other processes learn of the fault only through the lease, which is about to be given up.
        noteFailure(e);
        store.renew(LeaderView.report(monitor.status()));
      } finally {
        unsubscribe.run();
        leading = false;
        leader.noteLed();
        renewer.interrupt();
        inbox.stop(new CancellationException("Replication has stopped."));
      }
    }
  }

  private void write(LogWriter store, Inbox inbox) {
    if (log.progress().lastOp() < log.rewoundAt()) {
      deployOwnConfig.run();
    }
    try (var writer =
        new Writer(source, log, store, deployments, inbox, monitor, observer, tuning, maxShapes)) {
      writer.run(slot, impasse.isReached());
    }
  }

  private void keepLease(LogWriter store, Inbox inbox) {
    try {
      do {
        Threads.sleep(tuning.lease().dividedBy(4));
      } while (guard.admits() && store.renew(LeaderView.report(monitor.status())));
      inbox.stop(new FencedException(new IllegalStateException("The lease ran out.")));
    } catch (RuntimeException e) {
      inbox.stop(e);
    }
  }

  /**
   * Stops, and gives up the lease. Nothing needs flushing: the source resends what is not stored.
   */
  @Override
  public void close() {
    closed = true;
    guard.close();
    thread.interrupt();
    try {
      if (thread.isAlive() && !thread.join(CLOSE_WAIT)) {
        LOG.warn("Replication is still waiting for a database. Its lease will run out by itself.");
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}

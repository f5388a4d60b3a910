package dev.sluice.replication;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.plan.TableName;
import dev.sluice.replication.ReplicationStatus.State;
import dev.sluice.source.Problem;
import dev.sluice.source.SourceException;
import dev.sluice.store.FencedException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** Collects replication's state and problems, and logs each problem once. */
final class Monitor {
  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
  private static final String FAILURE = "replication";

  private final Map<String, List<Problem>> problems = new ConcurrentHashMap<>();
  private final Cache<String, Problem> skippedRows =
      Caffeine.newBuilder().maximumSize(100).expireAfterWrite(Duration.ofMinutes(10)).build();
  private final Map<Fill, ReadMeter> reads = new ConcurrentHashMap<>();
  private volatile State state = State.STARTING;
  private volatile @Nullable Instant behindSince;
  private volatile @Nullable Instant followedAt;
  private volatile @Nullable Instant checkpointAt;
  private volatile @Nullable Instant movedAt;
  private volatile @Nullable Instant heldSince;
  private volatile String heldUntil = "";

  ReplicationStatus status() {
    List<Problem> all = new ArrayList<>();
    new TreeMap<>(problems).values().forEach(all::addAll);
    all.addAll(skippedRows.asMap().values());
    Duration lag =
        Collections.max(
            List.of(
                since(behindSince),
                heldFor(),
                problems.containsKey(Watchdog.SUBJECT) ? quietFor() : Duration.ZERO));
    return new ReplicationStatus(
        isFailing() ? State.FAILING : state, all, lag, reads(), followedAt, checkpointAt);
  }

  /** Shows the read's progress for as long as it lasts. */
  ReadMeter meter(Fill fill) {
    reads.keySet().removeIf(Fill::isCancelled);
    return reads.computeIfAbsent(fill, _ -> new ReadMeter(fill.name()));
  }

  private List<ReadProgress> reads() {
    reads.keySet().removeIf(Fill::isCancelled);
    return reads.values().stream()
        .map(ReadMeter::progress)
        .sorted(Comparator.comparing(read -> read.table().toString()))
        .toList();
  }

  void enter(State next) {
    state = next;
  }

  /** The writer has started or stored something. */
  void moved() {
    movedAt = now();
  }

  /** The writer has taken changes from the stream, or has been found level with the source. */
  void followed() {
    moved();
    if (!isFailing()) {
      followedAt = movedAt;
    }
  }

  Duration quietFor() {
    return since(movedAt);
  }

  /** Notes what checkpoints wait for, or that they do not wait. */
  void checkpointsHeld(@Nullable String until) {
    boolean held = until != null;
    if (until != null) {
      heldUntil = until;
    }
    if (held == (heldSince == null)) {
      heldSince = held ? now() : null;
    }
  }

  String heldUntil() {
    return heldUntil;
  }

  Duration heldFor() {
    return since(heldSince);
  }

  private static Duration since(@Nullable Instant time) {
    return time == null ? Duration.ZERO : Duration.between(time, Instant.now());
  }

  void published() {
    checkpointAt = now();
  }

  private static Instant now() {
    return Instant.ofEpochMilli(System.currentTimeMillis());
  }

  void behindSince(@Nullable Instant time) {
    behindSince = time;
  }

  /** Replication has stopped, and will be tried again. Earlier problems are found again then. */
  void failed(String what, Throwable cause) {
    if (behindSince == null) {
      behindSince = Instant.now();
    }
    problems.keySet().retainAll(Set.of(FAILURE));
    failed(FAILURE, what, cause);
  }

  boolean isFailing() {
    return problems.containsKey(FAILURE);
  }

  /** Another process leads, and reports the problems. */
  void standBy() {
    problems.clear();
    behindSince = null;
    heldSince = null;
    followedAt = null;
    checkpointAt = null;
    state = State.STANDBY;
  }

  void recovered() {
    if (problems.remove(FAILURE) != null) {
      behindSince = null;
      LOG.info("Replication has recovered.");
    }
  }

  void failed(String subject, String what, Throwable cause) {
    boolean explained = cause instanceof SourceException || cause instanceof FencedException;
    Throwable reason = explained ? cause : NestedExceptionUtils.getMostSpecificCause(cause);
    // A database error's further lines quote keys and values.
    String message =
        explained ? reason.getMessage() : reason.toString().lines().findFirst().orElseThrow();
    report(subject, List.of(new Problem(true, what + ": " + message)));
    LOG.debug(what, cause);
  }

  /** Replaces what is known to be wrong with one subject. */
  void report(String subject, List<Problem> current) {
    List<Problem> before =
        current.isEmpty() ? problems.remove(subject) : problems.put(subject, current);
    Set<Problem> known = before == null ? Set.of() : new HashSet<>(before);
    current.stream().filter(problem -> !known.contains(problem)).forEach(Monitor::log);
  }

  void skippedRow(TableName table, String reason) {
    var problem = new Problem(false, "A query left out a row of " + table + ": " + reason);
    if (skippedRows.asMap().putIfAbsent(problem.message(), problem) == null) {
      log(problem);
    }
  }

  private static void log(Problem problem) {
    if (problem.fatal()) {
      LOG.error(problem.message());
    } else {
      LOG.warn(problem.message());
    }
  }
}

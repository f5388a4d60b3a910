package dev.sluice.sync;

import dev.sluice.store.Checkpoint;
import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.Commit;
import dev.sluice.store.LogStore;
import dev.sluice.store.Progress;
import dev.sluice.store.SharedQuery;
import dev.sluice.store.StoreKey;
import dev.sluice.store.StoreListener;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the store's commits, and publishes what each touched once a checkpoint covers it.
 *
 * <p>This process's commits are taken as they are made, with no read of the store. Those of others
 * are read in order. Where it is unknown what some op ids touched, as after a start in the middle
 * of a large transaction, the checkpoints that pass them count as touching everything.
 */
final class Feed implements StoreListener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Feed.class);
  private static final int COMMITS_PER_READ = 32;
  private static final int MAX_UNCOVERED_KEYS = 200_000;
  private static final Duration RETRY_DELAY = Duration.ofMillis(500);

  private final LogStore log;
  private final WatchIndex index;
  private final BucketLogs buckets;
  private final ChunkCache chunks;
  private final Semaphore behind = new Semaphore(0);
  private final Thread follower = Thread.ofVirtual().name("feed").unstarted(this::follow);

  private final SharedQuery<StoreKey, Boolean> catchUps =
      new SharedQuery<>((_, _) -> {
        catchUp();
        return true;
      });

  private final Deque<Commit> uncovered = new ArrayDeque<>();
  private int uncoveredKeys;
  private long unknownUpToOp;
  private volatile long sequence;

  Feed(LogStore log, WatchIndex index, BucketLogs buckets, ChunkCache chunks) {
    this.log = log;
    this.index = index;
    this.buckets = buckets;
    this.chunks = chunks;
  }

  void start() {
    Progress progress = log.progress();
    restartAt(progress.sequence(), progress.lastOp(), progress.checkpoint());
    follower.start();
  }

  @Override
  public void committed(Commit commit, List<Chunk> stored) {
    for (Chunk chunk : stored) {
      if (index.isWatched(chunk.header().bucket())) {
        chunks.add(chunk);
      }
    }
    if (!applyIfNext(commit)) {
      committedElsewhere();
    }
  }

  @Override
  public void committedElsewhere() {
    behind.release();
  }

  /** A feed follows one history of the store, so this ends it and its streams. */
  @Override
  public void rewound() {
    index.close();
    behind.release();
  }

  @Override
  public void compacted(StoreKey bucket) {
    buckets.forget(bucket);
  }

  /** Returns once every commit made before the call has been applied. */
  void catchUp() {
    List<Commit> commits;
    do {
      commits = log.commitsAfter(sequence, COMMITS_PER_READ);
      commits.forEach(this::applyStored);
    } while (commits.size() == COMMITS_PER_READ);
  }

  /** As {@link #catchUp}, for the many who call at once after a restart. */
  void catchUpTogether() {
    catchUps.read(List.of(), 0);
  }

  private void follow() {
    boolean failing = false;
    try {
      while (!index.isClosed()) {
        if (failing) {
          Thread.sleep(RETRY_DELAY);
        } else {
          behind.acquire();
        }
        behind.drainPermits();
        try {
          catchUp();
          failing = false;
        } catch (RuntimeException e) {
          if (!failing && !index.isClosed()) {
            LOG.warn("Cannot read commits from the storage database; retrying: {}", e.toString());
          }
          failing = true;
        }
      }
    } catch (InterruptedException _) {
      // Closed.
    }
  }

  private synchronized void applyStored(Commit commit) {
    if (!index.isClosed() && !applyIfNext(commit) && commit.sequence() > sequence) {
      // The commits before this one have been pruned.
      restartAt(commit.sequence(), commit.lastOp(), commit.checkpoint());
    }
  }

  private synchronized void restartAt(long newSequence, long lastOp, Checkpoint checkpoint) {
    sequence = newSequence;
    forgetUpTo(lastOp);
    buckets.restartAt(checkpoint.op());
    index.publishToAll(checkpoint);
  }

  private synchronized boolean applyIfNext(Commit commit) {
    if (commit.sequence() != sequence + 1) {
      return false;
    }
    sequence = commit.sequence();
    if (keysOf(commit) > 0) {
      uncovered.add(commit);
      uncoveredKeys += keysOf(commit);
    }
    advanceTo(commit.checkpoint());
    if (uncoveredKeys > MAX_UNCOVERED_KEYS) {
      forgetUpTo(commit.lastOp());
    }
    return true;
  }

  private void advanceTo(Checkpoint next) {
    List<ChunkHeader> headers = new ArrayList<>();
    List<StoreKey> touched = new ArrayList<>();
    // No checkpoint falls inside a commit.
    while (!uncovered.isEmpty() && uncovered.getFirst().lastOp() <= next.op()) {
      Commit covered = uncovered.removeFirst();
      uncoveredKeys -= keysOf(covered);
      headers.addAll(covered.chunks());
      touched.addAll(covered.lookups());
    }
    headers.forEach(header -> touched.add(header.bucket()));

    Checkpoint last = index.checkpoint();
    boolean passesUnknown = last.op() < unknownUpToOp && last.op() != next.op();
    if (passesUnknown) {
      buckets.restartAt(next.op());
    } else {
      buckets.advanceTo(next.op(), headers);
    }
    if (passesUnknown || last.layout() != next.layout()) {
      index.publishToAll(next);
    } else {
      index.publish(next, touched);
    }
  }

  private void forgetUpTo(long op) {
    uncovered.clear();
    uncoveredKeys = 0;
    unknownUpToOp = op;
  }

  private static int keysOf(Commit commit) {
    return commit.chunks().size() + commit.lookups().size();
  }

  @Override
  public void close() {
    index.close();
    follower.interrupt();
  }
}

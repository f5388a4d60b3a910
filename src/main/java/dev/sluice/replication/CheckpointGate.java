package dev.sluice.replication;

import dev.sluice.store.Checkpoint;
import dev.sluice.store.Progress;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Decides which transaction boundary may be shown to clients.
 *
 * <p>A row that had to be fetched may be newer than the stream. Boundaries after it wait here until
 * the stream has passed the fetch, and are dropped if it turns out that the row had changed. Later
 * fetches do not delay earlier boundaries, so checkpoints keep coming while fetches never stop.
 */
final class CheckpointGate {
  private static final int STARVING_SETBACKS = 3;

  private record Candidate(Checkpoint checkpoint, long waitsFor) {}

  private final Deque<Candidate> candidates = new ArrayDeque<>();
  private Checkpoint published;
  private long aheadUntil;
  private long heldUntil;
  private int setbacks;

  CheckpointGate(Progress stored) {
    published = stored.checkpoint();
    aheadUntil = stored.aheadUntil();
    heldUntil = aheadUntil;
  }

  long aheadUntil() {
    return aheadUntil;
  }

  /** A stored row may be newer than the stream until that has reached this position. */
  void rowIsAheadUntil(long position) {
    restsOn(position);
    heldUntil = Math.max(heldUntil, position);
  }

  /** What is stored is right only if the source keeps its past up to here. Nothing waits for it. */
  void restsOn(long position) {
    aheadUntil = Math.max(aheadUntil, position);
  }

  /** A row fetched before this position was indeed newer than every boundary offered since. */
  void rowWasAhead(long until) {
    if (candidates.removeIf(candidate -> candidate.waitsFor() >= until)) {
      setbacks++;
    }
  }

  void offer(Checkpoint boundary) {
    if (!candidates.isEmpty() && candidates.getLast().waitsFor() == heldUntil) {
      candidates.removeLast();
    }
    candidates.add(new Candidate(boundary, heldUntil));
  }

  /** The newest checkpoint that may be shown once the stream is at this position. */
  Checkpoint release(long position) {
    while (!candidates.isEmpty() && candidates.getFirst().waitsFor() <= position) {
      published = candidates.removeFirst().checkpoint();
      setbacks = 0;
    }
    return published;
  }

  /** Whether a boundary has been dropped, and none since may be shown at this position. */
  boolean isSetBack(long position) {
    release(position);
    return setbacks > 0;
  }

  /** Whether boundaries are being dropped one after the other, with none shown in between. */
  boolean isStarving() {
    return setbacks >= STARVING_SETBACKS;
  }

  /** Positions start afresh with a new slot. */
  void reset() {
    candidates.clear();
    aheadUntil = 0;
    heldUntil = 0;
  }
}

package dev.sluice.replication;

import dev.sluice.source.ChangeStream;
import dev.sluice.source.Source;
import dev.sluice.source.SourceIdentity;
import dev.sluice.store.LogStore;
import dev.sluice.store.Progress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a source at an address other than the recorded one is the store's own. A staging
 * database cloned from its files has the same identity, so unless it is the very server that was
 * recorded, its slot must deliver what the store holds. No slot is moved, and no reader disturbed.
 */
final class SourceMatch {
  private static final String OTHER_CHANGES = "has other changes than those that are stored";

  private final Source source;
  private final LogStore log;
  private final String slot;

  /** The run of a server whose stream has been found to differ, which need not be read again. */
  private @Nullable String divergentRun;

  SourceMatch(Source source, LogStore log, String slot) {
    this.source = source;
    this.log = log;
    this.slot = slot;
  }

  /** What speaks against the source, as the rest of a sentence about it. */
  Optional<String> objection(@Nullable RecordedSource recorded) {
    SourceIdentity found = source.identify(slot);
    if (recorded != null && !recorded.database().equals(found.database())) {
      return Optional.of("is another database");
    }
    if (recorded != null && recorded.run().equals(found.run())) {
      return Optional.empty();
    }
    if (found.slotPosition() == 0) {
      return Optional.of("lacks the replication slot " + slot);
    }
    boolean isLed = log.leaderReport().isHeld();
    Progress stored = log.progress();
    if (isLed || found.isSlotRead()) {
      // A leader that records its source would have recorded this run.
      boolean isLeadersSource =
          recorded == null
              && isLed
              && found.isSlotRead()
              && found.slotPosition() <= stored.position();
      return objectUnless(isLeadersSource, "is not the server that is being replicated");
    }
    if (found.run().equals(divergentRun)
        || source.state().position()
            < Math.max(stored.position(), stored.lastTransaction().commitPosition())) {
      return Optional.of(OTHER_CHANGES);
    }
    if (source.findGap(slot, stored.position()).isPresent()) {
      // With nothing recorded, having a slot of this store's name is all the evidence there is.
      return objectUnless(recorded == null, "has the replication slot at another position");
    }
    if (found.slotPosition() != stored.position() && !streamsWhatIsStored(stored)) {
      divergentRun = found.run();
      return Optional.of(OTHER_CHANGES);
    }
    return Optional.empty();
  }

  private static Optional<String> objectUnless(boolean isOwn, String objection) {
    return isOwn ? Optional.empty() : Optional.of(objection);
  }

  private boolean streamsWhatIsStored(Progress stored) {
    try (ChangeStream stream =
        ResumedStream.open(
            source, slot, stored.position(), stored.lastTransaction(), stored.aheadUntil())) {
      source.mark();
      while (stream.poll() == null) {
        if (Thread.currentThread().isInterrupted()) {
          throw Threads.interrupted(new InterruptedException());
        }
      }
      return true;
    } catch (ResumedStream.RewoundException _) {
      return false;
    }
  }
}

package dev.sluice.sync;

import dev.sluice.store.BehindHorizonException;
import dev.sluice.store.ChunkGoneException;
import dev.sluice.sync.WatchIndex.Changes;
import dev.sluice.sync.WatchIndex.Watch;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;

/**
 * One client's stream, over any transport: waits for changes, and sends a round for each checkpoint
 * that concerns the client. It runs on one thread and blocks while the client is slow, so a client
 * that falls behind gets one round for many commits.
 */
final class Connection {
  private final Feed feed;
  private final WatchIndex index;
  private final ChunkCache chunks;
  private final Watch watch;
  private final ClientView view;
  private final ExpiryNotices notices;
  private final Supplier<Lines> newLines;
  private boolean ended;

  Connection(
      Feed feed,
      WatchIndex index,
      ChunkCache chunks,
      Watch watch,
      ClientView view,
      ExpiryNotices notices,
      Supplier<Lines> newLines) {
    this.feed = feed;
    this.index = index;
    this.chunks = chunks;
    this.watch = watch;
    this.view = view;
    this.notices = notices;
    this.newLines = newLines;
  }

  /** Returns when the token has expired, the client has gone or the feed has ended. */
  void run(OpenStream shown) throws IOException, InterruptedException {
    sendWhatIsDue(shown);
    while (!ended) {
      if (!watch.hasChanges()) {
        watch.await(notices.dueAt() - System.currentTimeMillis());
      }
      sendWhatIsDue(shown);
    }
  }

  private void sendWhatIsDue(OpenStream shown) throws IOException, InterruptedException {
    // The buffer lasts only this long, so an idle stream holds none.
    try (Lines lines = newLines.get()) {
      if (mayGoOn(lines) && watch.hasChanges()) {
        shown.fellBehind();
        catchClientUp(watch.take(), lines);
      }
      lines.flush();
      shown.sent(view.size(), view.isComplete());
    }
  }

  private void catchClientUp(Changes changes, Lines lines)
      throws IOException, InterruptedException {
    try {
      Optional<Round> round = view.advance(changes);
      if (round.isPresent()) {
        send(round.get(), lines);
      }
    } catch (ChunkGoneException e) {
      // The client keeps its positions, so the next round sends nothing twice.
      e.buckets().forEach(feed::compacted);
      feed.catchUp();
      watch.touchEverything();
    } catch (BehindHorizonException e) {
      feed.catchUp();
      if (!watch.hasEnded() && index.checkpoint().equals(changes.checkpoint())) {
        throw new IllegalStateException("The store lacks data of its newest checkpoint.", e);
      }
      watch.touchEverything();
    }
  }

  private void send(Round round, Lines lines) throws IOException, InterruptedException {
    lines.announce(round);
    for (Map.Entry<Integer, List<ClientBucket>> group : round.byPriority().entrySet()) {
      int priority = group.getKey();
      var download = new Download(group.getValue(), chunks, lines);
      while (download.hasMore()) {
        download.sendPage();
        // Only more urgent news ends a round early, so steady writes cannot keep it from
        // completing.
        if (download.hasMore() && (!mayGoOn(lines) || view.hasNewsAbove(priority))) {
          return;
        }
      }
      if (priority != round.byPriority().lastKey()) {
        lines.partiallyComplete(round.op(), priority);
        view.completedUpTo(priority);
      }
    }
    lines.complete(round.op());
    view.completed();
  }

  private boolean mayGoOn(Lines lines) {
    OptionalInt secondsLeft = notices.take(System.currentTimeMillis());
    secondsLeft.ifPresent(lines::tokenExpiresIn);
    ended = secondsLeft.orElse(1) == 0 || watch.hasEnded();
    return !ended;
  }
}

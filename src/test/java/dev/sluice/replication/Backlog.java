package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.source.StreamEvent;

/** Lets a hook hold the writer until the stream's reader is ahead of it, as it is under load. */
final class Backlog {
  private final Rig rig;
  private volatile long polled;
  private volatile long queued;

  Backlog(Rig rig) {
    this.rig = rig;
    // A transaction has been queued once the reader comes back for more.
    rig.hooks.watchResult(
        "poll",
        event -> {
          queued = polled;
          if (event instanceof StreamEvent.Commit(long position)) {
            polled = position;
          }
        });
  }

  /**
   * Waits until all that the source has committed is queued for the writer. It must fit a batch.
   */
  void await() {
    long position = rig.source.mark();
    Rig.eventually(() -> assertThat(queued).isGreaterThanOrEqualTo(position));
  }
}

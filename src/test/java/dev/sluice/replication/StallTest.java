package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Hooks;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stalls in which nothing fails. The rig counts a second without progress as one. */
class StallTest {
  @AutoClose private final Rig rig = new Rig();
  private final Semaphore release = new Semaphore(0);

  @BeforeEach
  void serve() {
    rig.stall = Duration.ofSeconds(1);
    rig.app.execute("CREATE TABLE notes (id int PRIMARY KEY)");
    rig.serve("SELECT * FROM notes");
  }

  private static void awaitProblem(Supplier<ReplicationStatus> status, String words) {
    Rig.eventually(() -> {
      ReplicationStatus now = status.get();
      assertThat(now.problems())
          .anyMatch(problem -> problem.fatal() && problem.message().contains(words));
      assertThat(now.lag()).isPositive();
    });
  }

  private void releaseAndRecover() {
    release.release();
    assertThat(rig.rows("ann")).hasSize(1);
    Rig.eventually(() -> assertThat(rig.status().problems()).isEmpty());
  }

  @Test
  void idleSourceKeepsProvingThatItIsFollowed() {
    Instant later = Instant.now().plusSeconds(2);
    Rig.eventually(() -> assertThat(rig.status().followedAt()).isAfter(later));
    Rig.eventually(() -> assertThat(rig.status().isHealthy()).isTrue());
  }

  @Test
  void storeThatDoesNotAnswerIsNamedInEveryProcess() {
    try (var otherStore = rig.storage.open();
        Replicator other = rig.newReplicator(otherStore)) {
      other.standBy();
      rig.hooks.before("commit", Hooks.at(1, release::acquireUninterruptibly));
      rig.app.execute("INSERT INTO notes VALUES (1)");

      awaitProblem(rig::status, "the storage database has not answered");
      awaitProblem(other::status, "the storage database has not answered");
      releaseAndRecover();
      Rig.eventually(() -> assertThat(other.status().isHealthy()).isTrue());
    }
  }

  @Test
  void silentStreamIsNamed() {
    rig.hooks.before("poll", Hooks.at(1, release::acquireUninterruptibly));
    Rig.eventually(() -> assertThat(release.hasQueuedThreads()).isTrue());
    rig.app.execute("INSERT INTO notes VALUES (1)");

    awaitProblem(rig::status, "the change stream is silent");
    releaseAndRecover();
  }

  @Test
  void rebuildThatHoldsCheckpointsIsNamed() {
    rig.stop();
    rig.dropSlot();
    rig.app.execute("INSERT INTO notes VALUES (1)");
    rig.hooks.before("readChunk", Hooks.at(1, release::acquireUninterruptibly));
    rig.start();

    awaitProblem(rig::status, "no new checkpoints");
    releaseAndRecover();
  }

  @Test
  void fetchedRowsThatAreAlwaysAheadAreNamed() {
    rig.app.execute("CREATE TABLE jobs (id serial PRIMARY KEY, owner text, body text)");
    rig.deploy("SELECT * FROM notes", "SELECT * FROM jobs WHERE owner = auth.user_id()");
    rig.catchUp();
    Runnable addJob =
        () ->
            rig.app.execute(
                "INSERT INTO jobs (body) VALUES (%s); UPDATE jobs SET owner = 'bob'"
                    .formatted(Rig.largeText("'a'", 9000)));
    rig.hooks.before("fetch", () -> rig.app.execute("DELETE FROM jobs"));
    rig.hooks.after("fetch", addJob);
    rig.hooks.before("commit", () -> Threads.sleep(Duration.ofMillis(100)));
    addJob.run();
    rig.app.execute("INSERT INTO notes VALUES (1)");

    awaitProblem(rig::status, "REPLICA IDENTITY FULL");
    rig.hooks.clear();
    releaseAndRecover();
  }

  @ParameterizedTest
  @ValueSource(strings = {"commit", "poll", "readChunk", "describe"})
  void errorInAnyThreadIsRecoveredFrom(String method) {
    rig.hooks.before(
        method,
        Hooks.at(
            1,
            () -> {
              throw new StackOverflowError();
            }));
    rig.app.execute("INSERT INTO notes VALUES (1)");
    rig.rebuild(Rig.config("SELECT * FROM notes"));
    releaseAndRecover();
  }

  @Test
  void readThatFailsAfterItsWriterLeavesNoProblemBehind() throws InterruptedException {
    var reader = new AtomicReference<Thread>();
    rig.hooks.before(
        "readChunk",
        Hooks.at(
            1,
            () -> {
              reader.set(Thread.currentThread());
              rig.hooks.before("commit", Hooks.at(1, Hooks.CRASH));
              rig.app.execute("INSERT INTO notes VALUES (1)");
              release.acquireUninterruptibly();
              Hooks.CRASH.run();
            }));
    rig.rebuild(Rig.config("SELECT * FROM notes"));
    rig.catchUp();

    release.release();
    reader.get().join();
    releaseAndRecover();
  }
}

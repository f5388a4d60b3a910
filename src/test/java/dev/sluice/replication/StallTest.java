package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.store.Batch;
import dev.sluice.testing.Hooks;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataAccessResourceFailureException;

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
    serveJobs(200);
    // The pause makes the jobs last many times as long as a stall takes.
    keepFetchesAhead(() ->
        rig.app.execute(
            "SELECT pg_sleep(0.1); UPDATE jobs SET owner = 'bob' WHERE id = (SELECT min(id) FROM jobs)"));
    awaitProblem(rig::status, "REPLICA IDENTITY FULL");
    rig.hooks.clear();
    releaseAndRecover();
  }

  @Test
  void rowsThatArriveWholeCannotStarveCheckpoints() {
    serveJobs(0);
    keepFetchesAhead(() ->
        rig.app.execute(
            "INSERT INTO jobs (body) VALUES (%s); UPDATE jobs SET owner = 'bob'"
                .formatted(Rig.largeText("'a'", 9000))));
    releaseAndRecover();
  }

  private void serveJobs(int count) {
    rig.app.execute(
        "CREATE TABLE jobs (id serial PRIMARY KEY, owner text, body text); INSERT INTO jobs (body) SELECT %s FROM generate_series(1, %d)"
            .formatted(Rig.largeText("'a'", 9000), count));
    rig.deploy("SELECT * FROM notes", "SELECT * FROM jobs WHERE owner = auth.user_id()");
    rig.catchUp();
  }

  /**
   * Each job is gone by the time it is fetched, and the next is taken before the stream says so.
   */
  private void keepFetchesAhead(Runnable takeJob) {
    rig.hooks.before("fetch", () -> rig.app.execute("DELETE FROM jobs WHERE owner = 'bob'"));
    rig.hooks.after("fetch", takeJob);
    rig.hooks.before("commit", new Backlog(rig)::await);
    takeJob.run();
    rig.app.execute("INSERT INTO notes VALUES (1)");
  }

  @Test
  void changeThatKeepsFailingIsPassedByADeploy() {
    rig.hooks.watch(
        "commit",
        batch -> {
          if (((Batch) batch)
              .chunks().stream()
                  .anyMatch(chunk -> new String(chunk.body(), UTF_8).contains("poison"))) {
            Hooks.CRASH.run();
          }
        });
    rig.app.execute("ALTER TABLE notes ADD body text");
    rig.awaitSurvey();
    rig.app.execute("INSERT INTO notes VALUES (1, 'poison')");
    awaitProblem(rig::status, "deploy or reprocess");
    assertThat(rig.hooks.calls("createSlot")).isOne();

    rig.deploy("SELECT id FROM notes");
    releaseAndRecover();
  }

  @Test
  void deployThatWaitsOutTroubleInTheStoreReadsNothingAgain() {
    rig.hooks.before(
        "commit",
        () -> {
          throw new DataAccessResourceFailureException(
              "commit", new SQLException("disk full", "53100"));
        });
    int attempts = rig.hooks.calls("stream");
    rig.app.execute("INSERT INTO notes VALUES (1)");
    // By then the failures have lasted for longer than a stall.
    Rig.eventually(() -> assertThat(rig.hooks.calls("stream")).isGreaterThan(attempts + 4));
    rig.deploy("SELECT * FROM notes");
    rig.hooks.clear();

    releaseAndRecover();
    assertThat(rig.tablesRead).containsExactly("notes");
  }

  @Test
  void failuresAreForgottenOnceTheStreamHasMoved() {
    var impasse = new Impasse(rig.store, Duration.ZERO);
    var refusal =
        new DataAccessResourceFailureException("commit", new SQLException("too long", "54000"));
    rig.stop();
    assertThat(Stream.generate(() -> impasse.failed(refusal)).limit(3))
        .containsExactly(false, false, true);
    rig.start();
    rig.catchUp();

    assertThat(impasse.failed(refusal)).isFalse();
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

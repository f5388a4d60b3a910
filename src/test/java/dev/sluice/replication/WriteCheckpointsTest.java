package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.store.Checkpoint;
import dev.sluice.store.StoreKey;
import dev.sluice.store.WriteCheckpointRequests;
import dev.sluice.testing.Hooks;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WriteCheckpointsTest {
  private static final String NOTES = "SELECT id FROM notes";
  private static final String CUSTOM =
      """
      event_definitions:
        write_checkpoints:
          payloads:
            - SELECT * FROM uploads
      """;
  private static final StoreKey PHONE = WriteCheckpoints.managedKey("ann", "phone");

  @AutoClose private final Rig rig = new Rig();
  private final WriteCheckpointRequests requests = rig.store.writeCheckpoints();

  @BeforeEach
  void serve() {
    rig.app.execute(
        """
        CREATE TABLE notes (id int PRIMARY KEY);
        CREATE TABLE uploads (id serial PRIMARY KEY, user_id text, client_id text, checkpoint bigint)
        """);
    rig.serve(NOTES);
  }

  private long number(String user, String client, Checkpoint checkpoint) {
    List<StoreKey> keys =
        WriteCheckpoints.keys(
            rig.deployments.find(checkpoint.layout()).orElseThrow(), user, client);
    return rig.store.lookups(keys, checkpoint.op(), 10).values().stream()
        .flatMap(List::stream)
        .mapToLong(WriteCheckpoints::number)
        .max()
        .orElse(0);
  }

  private void awaitNumber(long expected) {
    Rig.eventually(() -> assertThat(number("ann", "phone", rig.checkpoint())).isEqualTo(expected));
  }

  /** Upload n inserts note n, so a checkpoint with number n must hold n notes. */
  private void assertNoNumberOvertakesItsUpload() {
    for (Checkpoint checkpoint : rig.checkpoints) {
      assertThat((long) rig.view.rows("ann", checkpoint).size())
          .isGreaterThanOrEqualTo(number("ann", "phone", checkpoint));
    }
  }

  private void upload(String user, String client, long number) {
    rig.app.execute(
        "INSERT INTO uploads (user_id, client_id, checkpoint) VALUES ('%s', '%s', %d)"
            .formatted(user, client, number));
  }

  @Test
  void numberNeverOvertakesItsUpload() {
    IntConsumer upload =
        n -> {
          rig.app.execute("INSERT INTO notes VALUES (" + n + ")");
          assertThat(requests.increment(PHONE)).isEqualTo(n);
        };
    // The leader takes up the first request while the stream is held before its upload.
    var release = new Semaphore(0);
    Set<String> markers = ConcurrentHashMap.newKeySet();
    rig.hooks.before("poll", Hooks.at(1, release::acquireUninterruptibly));
    rig.hooks.after("mark", () -> markers.add(Thread.currentThread().getName()));
    try {
      Rig.eventually(() -> assertThat(release.hasQueuedThreads()).isTrue());
      upload.accept(1);
      Rig.eventually(() -> assertThat(markers).contains("replication-write-checkpoints"));
      IntStream.rangeClosed(2, 10).forEach(upload);
    } finally {
      release.release();
    }
    IntStream.rangeClosed(11, 30).forEach(upload);
    awaitNumber(30);
    assertNoNumberOvertakesItsUpload();
    assertThat(number("ann", "tablet", rig.checkpoint())).isZero();
    assertThat(number("bob", "phone", rig.checkpoint())).isZero();
    Rig.eventually(() -> assertThat(requests.pending(10)).isEmpty());
  }

  @Test
  void requestStoredAfterReplicationHasPassedItsUploadIsConfirmedOnAnIdleSource() {
    rig.app.execute("INSERT INTO notes VALUES (1)");
    rig.catchUp();
    requests.increment(PHONE);
    awaitNumber(1);
  }

  @Test
  void requestOutlivesAFailedCommitAndADeploy() {
    rig.hooks.before("commit", Hooks.at(1, Hooks.CRASH));
    requests.raise(PHONE, 7);
    awaitNumber(7);

    rig.deploy("SELECT id, 1 AS one FROM notes");
    rig.catchUp();
    awaitNumber(7);
  }

  @Test
  void requestMadeWhileTheSlotIsLostWaitsForTheRebuild() {
    rig.stop();
    rig.dropSlot();
    rig.app.execute("INSERT INTO notes VALUES (1)");
    requests.increment(PHONE);
    rig.start();
    awaitNumber(1);
    assertNoNumberOvertakesItsUpload();
  }

  @Test
  void customNumberArrivesWithItsTransaction() {
    rig.deployText(Rig.config(NOTES) + CUSTOM);
    rig.catchUp();
    for (int n = 1; n <= 3; n++) {
      // The number comes first, in a transaction of several batches.
      rig.app.execute(
          """
          INSERT INTO uploads (user_id, client_id, checkpoint) VALUES ('ann', 'phone', %1$d * 20);
          INSERT INTO notes SELECT generate_series(%1$d * 20 - 19, %1$d * 20)
          """
              .formatted(n));
    }
    awaitNumber(60);
    assertNoNumberOvertakesItsUpload();
  }

  @Test
  void customNumberSurvivesOlderRowsAndDeletes() {
    upload("ann", "phone", 9007199254740993L);
    upload("ann", "phone", 4);
    rig.deployText(Rig.config(NOTES) + CUSTOM);
    awaitNumber(9007199254740993L);

    upload("ann", "phone", 5);
    upload("ann", "tablet", 6);
    rig.app.execute("DELETE FROM uploads");
    rig.catchUp();
    awaitNumber(9007199254740993L);
    assertThat(number("ann", "tablet", rig.checkpoint())).isEqualTo(6);
  }

  @Test
  void planThatIsStillFillingExposesNoCustomNumber() {
    var release = new Semaphore(0);
    rig.hooks.before("readChunk", Hooks.at(1, release::acquireUninterruptibly));
    rig.deployText(Rig.config(NOTES) + CUSTOM);
    Rig.eventually(() -> assertThat(release.hasQueuedThreads()).isTrue());
    upload("ann", "phone", 5);
    rig.app.execute("INSERT INTO notes VALUES (1)");
    Rig.eventually(() -> assertThat(rig.view.rows("ann", rig.checkpoint())).hasSize(1));
    assertThat(number("ann", "phone", rig.checkpoint())).isZero();

    release.release();
    awaitNumber(5);
  }

  @Test
  void rowWithoutANumberIsReported() {
    rig.deployText(Rig.config(NOTES) + CUSTOM);
    rig.app.execute("INSERT INTO uploads (user_id, client_id) VALUES ('ann', 'phone')");
    upload("ann", "phone", 2);
    awaitNumber(2);
    assertThat(rig.status().problems())
        .anyMatch(problem -> problem.message().contains("event write_checkpoints needs"));
  }
}

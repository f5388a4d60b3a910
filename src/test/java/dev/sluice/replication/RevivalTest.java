package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Hooks;
import dev.sluice.testing.SluiceProcess;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Old rows that are appended again, so that the start of their log can be cleared. */
class RevivalTest {
  private static final String NOTES = "SELECT * FROM notes";

  @AutoClose private final Rig rig = new Rig();

  @BeforeEach
  void serve() {
    rig.retention = Duration.ofMillis(50);
    rig.app.execute(
        "CREATE TABLE notes (id int PRIMARY KEY, n int); INSERT INTO notes SELECT generate_series(1, 20), 0");
    rig.serve(NOTES);
  }

  private void rewriteLastRow(int times) {
    rig.app.execute("UPDATE notes SET n = n + 1 WHERE id = 20;".repeat(times));
  }

  /** The log may be replaced while it is being read, and is then read again. */
  private void awaitShortLogOfTheSourcesRows() {
    rig.catchUp();
    SluiceProcess.eventually()
        .ignoreExceptions()
        .untilAsserted(
            () -> assertThat(rig.view.operations("ann", rig.checkpoint())).hasSizeLessThan(50));
    SluiceProcess.eventually()
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(rig.rows("ann")).isEqualTo(rig.expected("notes", NOTES)));
  }

  @Test
  void rowChangedOrDeletedWhileItIsBeingAppendedAgainDoesNotComeBack() {
    // The log has been found wanting by the time it is rewritten.
    rig.hooks.after(
        "replaceChunks",
        Hooks.at(
            1,
            () -> {
              rig.app.execute(
                  "DELETE FROM notes WHERE id = 1; UPDATE notes SET n = -1 WHERE id = 2");
              rig.catchUp();
            }));
    rewriteLastRow(200);

    Rig.eventually(() -> assertThat(rig.expected("notes", NOTES)).hasSize(19));
    awaitShortLogOfTheSourcesRows();
  }

  @Test
  void compactionGoesOnAfterARestart() {
    var reached = new Semaphore(0);
    rig.hooks.after(
        "replaceChunks",
        Hooks.at(
            1,
            () -> {
              reached.release();
              Threads.sleep(Duration.ofMinutes(1));
            }));
    rewriteLastRow(200);
    Rig.eventually(() -> assertThat(reached.availablePermits()).isOne());
    rig.stop();
    rig.start();

    awaitShortLogOfTheSourcesRows();
  }

  @Test
  void randomWritesBesideCompactionEndRight() {
    var random = new Random(1);
    for (int i = 0; i < 150; i++) {
      int id = 1 + random.nextInt(19);
      rig.app.execute(
          random.nextBoolean()
              ? "DELETE FROM notes WHERE id = " + id
              : "INSERT INTO notes VALUES (%d, %d) ON CONFLICT (id) DO UPDATE SET n = excluded.n"
                  .formatted(id, i));
      rewriteLastRow(20);
    }
    awaitShortLogOfTheSourcesRows();
  }
}

package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.store.ChunkHeader;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.StoreKind;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Dead row versions leave the store, however quiet their bucket is. */
class ErasureTest {
  @ParameterizedTest
  @EnumSource
  void aRedactionTooSmallToMakeCompactionDueIsErasedAfterARestart(StoreKind kind) {
    try (var rig = new Rig(kind)) {
      rig.retention = Duration.ofMillis(50);
      rig.app.execute(
          """
          CREATE TABLE notes (id int PRIMARY KEY, body text);
          INSERT INTO notes SELECT n, CASE WHEN n IN (50, 60) THEN 'secret' ELSE 'plain' END
            FROM generate_series(1, 100) n
          """);
      rig.serve("SELECT * FROM notes");
      assertThat(headers(rig)).noneMatch(ChunkHeader::supersedes);
      rig.stop();
      new ManualCompaction(rig.store).compactAll();

      rig.app.execute("UPDATE notes SET body = '' WHERE id = 50; DELETE FROM notes WHERE id = 60");
      rig.start();
      rig.catchUp();

      SluiceProcess.eventually()
          .ignoreExceptions()
          .untilAsserted(() -> {
            assertThat(rig.view.operations("ann", rig.checkpoint()))
                .filteredOn(operation -> operation.row() != null)
                .map(LogView.Operation::row)
                .containsExactlyInAnyOrderElementsOf(rig.expected("notes", "SELECT * FROM notes"));
            assertThat(headers(rig)).noneMatch(ChunkHeader::supersedes);
          });
    }
  }

  private static List<ChunkHeader> headers(Rig rig) {
    return rig.store.headers(rig.view.buckets("ann", rig.checkpoint()), Long.MAX_VALUE);
  }
}

package dev.sluice.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.replication.ShapeRig;
import dev.sluice.replication.StoredShape;
import dev.sluice.store.Batch;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.ShapeClient;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.StoreKind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** What clients are sent of the changes that are streamed while a shape's table is read. */
class WritesDuringSnapshotTest {
  private static final String ITEMS =
      """
      CREATE TABLE items (id text %s, t text);
      ALTER TABLE items REPLICA IDENTITY FULL;
      INSERT INTO items SELECT n, 'first' FROM generate_series(1, 20) n
      """;

  @ParameterizedTest
  @CsvSource({
    "PRIMARY KEY, full,         readChunk",
    "PRIMARY KEY, changes_only, readChunk",
    "'',          full,         openScan"
  })
  void theyArePartOfTheSnapshotWhichConfirmsThemAll(String key, String log, String read) {
    try (var rig = new ShapeRig(ITEMS.formatted(key))) {
      List<Long> ids = new CopyOnWriteArrayList<>();
      Runnable deleteUnreadRow =
          () -> ids.add(commit(rig, "DELETE FROM items WHERE id = '" + (10 + ids.size()) + "'"));
      rig.hooks.after(
          read,
          () -> {
            ids.add(commit(rig, "UPDATE items SET t = 'second' WHERE id = '1'"));
            // The row's key ends up among the headers, and looks like some of them.
            ids.add(commit(rig, "UPDATE items SET id = ',\"lsn\":,\"txids\":' WHERE id = '1'"));
            deleteUnreadRow.run();
          });
      // The last moment: after the read has asked which transactions have finished.
      rig.hooks.after("state", deleteUnreadRow);
      ShapeClient client = rig.client("items", "log", log);

      List<JsonNode> snapshot = new ArrayList<>(client.get().json().findValues("headers"));
      JsonNode end = snapshot.removeLast();

      assertThat(snapshot)
          .noneMatch(
              headers -> headers.has("last") || headers.has("lsn") || headers.has("op_position"));
      assertThat(end.get("xmax").asLong()).isGreaterThan(ids.getLast());
      assertThat(end.get("xip_list")).map(JsonNode::asLong).doesNotContainAnyElementsOf(ids);
      client.pull();
      if (log.equals("full")) {
        assertThat(snapshot)
            .map(headers -> headers.at("/txids/0").asLong(0))
            .contains(ids.get(0), ids.get(1));
        assertThat(client.rows()).isEqualTo(rig.expected("TABLE items"));
      }

      rig.write("DELETE FROM items WHERE id = '2'");
      assertThat(client.pull().getFirst().get("headers").propertyNames())
          .contains("lsn", "op_position", "txids", "last");
    }
  }

  @ParameterizedTest
  @EnumSource(StoreKind.class)
  void aShapeThatTheFirstReleaseServedWithSuchChangesIsLoadedAgain(StoreKind kind) {
    try (var rig = new ShapeRig(kind, ITEMS.formatted("PRIMARY KEY"), 1000, 20_000)) {
      // That release stored the same logs, and its documents lacked only this member.
      rig.hooks.watch(
          "commit",
          batch ->
              ((Batch) batch)
                  .documents()
                  .replaceAll((_, text) -> text.replace(",\"audited\":true", "")));
      ShapeClient quiet = rig.synced("items", "where", "id <> '1'");
      ShapeClient written = syncedDuringAWrite(rig, "id <> '2'");
      rig.hooks.watch("commit", _ -> {});
      ShapeClient newer = syncedDuringAWrite(rig, "id <> '3'");
      assertThat(StoredShape.all(rig.store())).filteredOn(StoredShape::audited).hasSize(1);

      rig.stop();
      rig.start();

      written.refetch();
      assertThat(written.rows()).isEqualTo(rig.expected("SELECT * FROM items WHERE id <> '2'"));
      SluiceProcess.eventually()
          .until(() -> StoredShape.all(rig.store()).stream().allMatch(StoredShape::audited));
      assertThat(StoredShape.all(rig.store()))
          .map(StoredShape::handle)
          .containsExactlyInAnyOrder(quiet.handle, written.handle, newer.handle);
    }
  }

  private static ShapeClient syncedDuringAWrite(ShapeRig rig, String where) {
    rig.hooks.after(
        "readChunk",
        Hooks.at(1, () -> rig.app.execute("UPDATE items SET t = t || '!' WHERE id = '9'")));
    return rig.synced("items", "where", where);
  }

  private static long commit(ShapeRig rig, String statement) {
    return rig.app
        .jdbc()
        .sql(statement + " RETURNING pg_current_xact_id()::text::int8")
        .query(Long.class)
        .single();
  }
}

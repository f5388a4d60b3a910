package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.source.Source;
import dev.sluice.store.Batch;
import dev.sluice.store.LogStore;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.StoreKind;
import java.lang.reflect.Proxy;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RefitTest {
  @AutoClose private Rig rig;

  @ParameterizedTest
  @EnumSource
  void whatTheFirstReleaseMisjudgedIsReadAgainBeforeAnyCheckpoint(StoreKind kind) {
    rig = new Rig(kind);
    rig.app.execute(
        """
        CREATE TABLE items (id int PRIMARY KEY, price numeric);
        CREATE TABLE plain (id int PRIMARY KEY, price numeric);
        CREATE TABLE typo (id int PRIMARY KEY)
        """);
    rig.smallTableBytes = 0;
    rig.start();
    rig.stop();
    try (Replicator release = firstRelease()) {
      release.start();
      rig.deployText(
          Rig.oneStream(
              List.of(
                  "SELECT id FROM items WHERE price > 100",
                  "SELECT id, price * 2 AS twice FROM plain WHERE price != '0'",
                  "SELECT id FROM typo WHERE secrt IS NULL")));
      rig.catchUp();
      rig.app.execute("INSERT INTO items VALUES (1, 5), (2, 500); INSERT INTO plain VALUES (1, 1)");
      assertThat(rig.rows("ann")).hasSize(3);
    }
    rig.checkpoints.clear();
    long before = rig.checkpoint().op();

    rig.start();

    List<String> right = List.of("items {\"id\":2}", "plain {\"id\":1,\"twice\":2}");
    assertThat(rig.rows("ann")).isEqualTo(right);
    assertThat(rig.checkpoints)
        .filteredOn(checkpoint -> checkpoint.op() > before)
        .allSatisfy(checkpoint -> assertThat(rig.view.rows("ann", checkpoint)).isEqualTo(right));
    assertThat(rig.tablesRead).containsOnly("items", "typo");

    rig.stop();
    rig.tablesRead.clear();
    rig.start();
    rig.catchUp();
    assertThat(rig.tablesRead).isEmpty();
  }

  /** Knows no numeric columns, and does not mark its tables as fitted. */
  private Replicator firstRelease() {
    var untyped =
        (Source)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Source.class},
                (_, method, arguments) ->
                    method.getName().equals("isNumeric")
                        ? false
                        : method.invoke(rig.source, arguments));
    var hooks = new Hooks();
    hooks.watch(
        "commit",
        batch ->
            ((Batch) batch)
                .documents()
                .replaceAll((_, text) -> text.replace(",\"fitted\":true", "")));
    return new Replicator(untyped, hooks.wrap(LogStore.class, rig.store), rig.deployments, "test_");
  }
}

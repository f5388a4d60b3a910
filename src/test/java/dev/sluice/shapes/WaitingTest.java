package dev.sluice.shapes;

import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.replication.ShapeRig;
import dev.sluice.testing.ShapeClient;
import dev.sluice.testing.ShapeClient.Response;
import dev.sluice.testing.TestPostgres;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Requests that have to wait for a commit. No long poll runs out here. */
class WaitingTest {
  private static final String ITEMS =
      "CREATE TABLE items (id int PRIMARY KEY, n int); INSERT INTO items VALUES (1, 1)";
  private static final Duration LONG_POLL = Duration.ofHours(1);

  @Test
  void aLiveRequestIsWokenByTheNextTransaction() {
    try (var rig = new ShapeRig(TestPostgres.shared(), ITEMS, LONG_POLL)) {
      ShapeClient client = rig.synced("items");
      var waiting = ShapeClient.sendAsync(client.request("live", "true"));
      eventually().until(WaitingTest::isARequestWaiting);

      rig.write("INSERT INTO items VALUES (2, 2)");

      Response response = waiting.join();
      assertThat(response.changes()).hasSize(1);
      assertThat(client.get("offset", "now").header("electric-offset"))
          .isEqualTo(response.header("electric-offset"));
    }
  }

  private static boolean isARequestWaiting() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(frame ->
            frame.getClassName().equals(Deadline.class.getName())
                && frame.getMethodName().equals("await"));
  }

  @Test
  void aSubsetIsNoOlderThanAChangeThatWaitsForASynchronousStandby() {
    try (var server = TestPostgres.startOwn(Map.of("synchronous_commit", "on"));
        var rig = new ShapeRig(server, ITEMS, LONG_POLL)) {
      ShapeClient client = rig.synced("items", "log", "changes_only");
      CompletableFuture<Response> subset;
      requireStandby(rig, "absent");
      try {
        // Commits start to wait only once the checkpointer has read the setting.
        rig.app.execute("CHECKPOINT");
        Thread.startVirtualThread(() -> rig.app.execute("UPDATE items SET n = 2"));
        eventually().until(() -> !client.pull().isEmpty());
        assertThat(rig.expected("SELECT n FROM items")).containsExactly("1");

        subset = ShapeClient.sendAsync(client.request("subset__where", "true"));
        eventually().until(() -> subset.isDone() || rig.feedHooks.calls("mark") > 0);
      } finally {
        requireStandby(rig, "");
      }

      assertThat(subset.join().json().at("/data/0/value/n").asString()).isEqualTo("2");
    }
  }

  private static void requireStandby(ShapeRig rig, String name) {
    rig.app.execute("ALTER SYSTEM SET synchronous_standby_names = '" + name + "'");
    rig.app.execute("SELECT pg_reload_conf()");
    eventually().until(() -> rig.expected("SHOW synchronous_standby_names").contains(name));
  }
}

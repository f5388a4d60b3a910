package dev.sluice.sync;

import static dev.sluice.sync.SyncRig.assertSees;
import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import org.junit.jupiter.api.Test;

class RedeployTest {
  @Test
  void aClientIsRefusedUntilTheFirstDeployAndKeepsItsBucketsThroughTheNext() {
    try (var rig = new SyncRig();
        var server = rig.serve()) {
      rig.app.execute(
          """
          INSERT INTO notes VALUES ('1', 'ann', 'dropped');
          INSERT INTO members VALUES ('ann', 'l');
          INSERT INTO todos VALUES ('1', 'l', 'kept');
          INSERT INTO salaries VALUES ('1', 'added')
          """);
      var lines = new Transcript();
      ModelClient client = server.client("ann").onLine(lines).stayConnected();
      eventually().until(() -> client.refusal() != null);
      assertThat(client.refusal().status()).isEqualTo(500);
      assertThat(client.refusal().body()).contains("PSYNC_S2302");

      rig.deploy(SyncRig.CONFIG);
      assertSees(client, "notes", "dropped");
      lines.clear();
      rig.deploy(
          """
          config:
            edition: 3
          streams:
            open:
              auto_subscribe: true
              query: SELECT * FROM salaries
            renamed:
              auto_subscribe: true
              query: SELECT * FROM todos WHERE list IN (SELECT list FROM members WHERE member = auth.user_id())
          """);

      assertSees(client, "salaries", "added");
      assertSees(client, "notes");
      assertSees(client, "todos", "kept");
      assertThat(lines.kinds()).containsExactly("checkpoint", "data", "checkpoint_complete");
      assertThat(lines.toString()).contains("renamed").doesNotContain("kept");

      rig.app.execute("UPDATE todos SET body = 'live'; UPDATE salaries SET body = 'live'");
      assertSees(client, "todos", "live");
      assertSees(client, "salaries", "live");
    }
  }
}

package dev.sluice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import dev.sluice.testing.RSocketClient;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.StalledClient;
import dev.sluice.testing.TestPostgres;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Clients that stop reading in the middle of a download hold little, and hold up nobody. */
class StalledClientsIT {
  private static final int ROWS = 20_000;

  @Test
  void aThousandOnEachTransportFitInASmallHeap() throws Exception {
    List<StalledClient> overHttp = new ArrayList<>();
    List<RSocketClient> overSockets = new ArrayList<>();
    try (var source = TestPostgres.shared().newDatabase();
        var store = TestPostgres.shared().newDatabase()) {
      source.execute(
          """
          CREATE TABLE notes (id int PRIMARY KEY, body text);
          INSERT INTO notes SELECT n, repeat(md5(n::text), 15) FROM generate_series(1, %d) n;
          CREATE PUBLICATION powersync FOR ALL TABLES
          """
              .formatted(ROWS));
      try (var sluice =
          SluiceProcess.start(
              source.uri(), store.uri(), "-Xmx256m", "-XX:+ExitOnOutOfMemoryError")) {
        sluice.awaitActive(
            sluice.deploy(
                """
                config: {edition: 3}
                streams: {notes: {auto_subscribe: true, query: SELECT * FROM notes}}
                """));
        String token = sluice.token("ann");
        byte[] setup = ("{\"token\":\"Token " + token + "\"}").getBytes(UTF_8);
        for (int i = 0; i < 1000; i++) {
          overSockets.add(
              new RSocketClient(sluice.url())
                  .setup(RSocketClient.JSON, 300_000, setup)
                  .request(1, "{}"));
        }
        for (RSocketClient client : overSockets) {
          assertThat(client.line().has("checkpoint")).isTrue();
        }
        for (int i = 0; i < 1000; i++) {
          overHttp.add(new StalledClient(sluice.url(), token));
        }
        for (StalledClient client : overHttp) {
          assertThat(client.status()).isEqualTo(200);
        }

        try (var healthy = ModelClient.of(sluice, "bob").connect().awaitFirstSync()) {
          assertThat(healthy.operations()).isEqualTo(ROWS);
        }
        // The first to stall is still served, so the healthy one did not wait for it to be dropped.
        assertThat(overSockets.getFirst().credit(1).line().has("data")).isTrue();
        assertThat(sluice.log()).doesNotContain("OutOfMemoryError");
      }
    } finally {
      overHttp.forEach(StalledClient::close);
      overSockets.forEach(RSocketClient::close);
    }
  }
}

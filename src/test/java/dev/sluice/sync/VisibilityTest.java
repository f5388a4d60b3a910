package dev.sluice.sync;

import static dev.sluice.sync.SyncRig.assertSees;
import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Nothing reaches a client that the sync config does not give it. */
class VisibilityTest {
  private static final String CONFIG =
      """
      config:
        edition: 3
      streams:
        by_role:
          auto_subscribe: true
          query: SELECT * FROM salaries WHERE 'auditor' IN auth.parameter('roles')
        by_org:
          auto_subscribe: true
          query: SELECT * FROM notes WHERE owner = auth.parameter('org')
        staff:
          auto_subscribe: true
          query: SELECT id, body FROM staff
        unknowns:
          auto_subscribe: true
          queries:
            - SELECT id, body FROM files AS negated WHERE NOT secret
            - SELECT id, body FROM files AS unlisted WHERE state NOT IN ('draft', 'hidden')
            - SELECT id, body FROM files AS neither WHERE NOT (secret OR 0)
            - SELECT id, body FROM files AS either WHERE secret OR 1
        by_team:
          auto_subscribe: true
          query: SELECT * FROM todos WHERE list IN (SELECT list FROM seats WHERE org = auth.parameter('org'))
      """;

  @AutoClose private static final SyncRig RIG = new SyncRig();

  @AutoClose private final SyncServer server = new SyncServer(RIG.store, new SyncLimits(9, 10, 20));
  private final Transcript lines = new Transcript();

  @BeforeAll
  static void deploy() {
    RIG.app.execute(
        """
        CREATE TABLE staff (id text PRIMARY KEY, body text, wage int);
        INSERT INTO staff VALUES ('1', 'hired', 987654321);
        CREATE TABLE files (id text PRIMARY KEY, body text, secret boolean, state text);
        INSERT INTO files VALUES ('1', 'known', false, 'open'), ('2', 'unknown', NULL, NULL);
        CREATE TABLE seats (id serial PRIMARY KEY, org text, list text);
        INSERT INTO seats (org, list) SELECT 'repetitive', n % 3 FROM generate_series(1, 5000) n;
        INSERT INTO seats (org, list) SELECT 'huge', n FROM generate_series(1, 20000) n;
        INSERT INTO seats (org, list) SELECT 'wide', n FROM generate_series(1, 15) n;
        INSERT INTO seats (org, list) VALUES ('tiny', '1');
        INSERT INTO todos VALUES ('0', '0', 'zero'), ('1', '1', 'one');
        INSERT INTO salaries VALUES ('1', 'high');
        INSERT INTO notes VALUES ('a', 'a', 'of a'), ('b', 'b', 'of b')
        """);
    RIG.deploy(CONFIG).commit("SELECT 1");
  }

  @Test
  void aConstantTestedAgainstATokenArrayGivesEverythingOrNothing() {
    assertThat(synced(Map.of()).rows("salaries")).isEmpty();
    assertThat(synced(Map.of("roles", List.of("clerk"))).rows("salaries")).isEmpty();
    assertThat(lines.toString()).doesNotContain("high");
    assertSees(synced(Map.of("roles", List.of("clerk", "auditor"))), "salaries", "high");
  }

  @Test
  void anUnknownConditionKeepsARowOut() {
    ModelClient client = synced(Map.of());
    RIG.commit("INSERT INTO files VALUES ('3', 'streamed', NULL, NULL)");

    assertSees(client, "either", "known", "unknown", "streamed");
    List.of("negated", "unlisted", "neither").forEach(table -> assertSees(client, table, "known"));
  }

  @Test
  void aClaimIsNotTakenFromAnyOtherParameters() {
    ModelClient client =
        server
            .client("ann", Map.of("org", "a", "parameters", Map.of("org", "b")))
            .request("{\"parameters\":{\"org\":\"b\"}}")
            .connect();

    assertSees(client, "notes", "of a");
  }

  @Test
  void aColumnThatIsLeftOutShowsInNoLine() {
    ModelClient client = synced(Map.of());
    RIG.commit("UPDATE staff SET body = 'promoted', wage = 987654322");
    assertSees(client, "staff", "promoted");
    RIG.commit("DELETE FROM staff");
    assertSees(client, "staff");

    assertThat(lines.toString()).contains("hired").doesNotContain("wage", "98765432");
  }

  @Test
  void limitsCountTheUsersDistinctBucketsAndARefusalNamesTheStream() {
    assertSees(synced(Map.of("org", "repetitive")), "todos", "zero", "one");
    assertSees(synced(Map.of("org", "tiny")), "todos", "one");

    assertThat(refusal("wide")).contains("PSYNC_S2305", "limit is 10", "by_team");
    assertThat(refusal("huge")).contains("PSYNC_S2305", "limit is 20", "by_team");
  }

  private String refusal(String org) {
    ModelClient client = server.client("ann", Map.of("org", org)).connect();
    eventually().until(() -> !client.isConnected());
    return client.refusal().body();
  }

  private ModelClient synced(Map<String, ?> claims) {
    return server.client("ann", claims).onLine(lines).connect().awaitFirstSync();
  }
}

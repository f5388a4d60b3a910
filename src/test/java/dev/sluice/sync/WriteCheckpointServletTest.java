package dev.sluice.sync;

import static dev.sluice.sync.SyncRig.assertSees;
import static dev.sluice.testing.SluiceProcess.eventually;
import static dev.sluice.testing.SluiceProcess.signedToken;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.store.postgres.PostgresStore;
import dev.sluice.testing.ModelClient;
import dev.sluice.testing.SluiceProcess.Response;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How numbers are handed out, and which streams then carry them. */
class WriteCheckpointServletTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @AutoClose private static final SyncRig RIG = new SyncRig().deploy(SyncRig.CONFIG);

  @AutoClose private SyncServer server = RIG.serve();
  private final Transcript lines = new Transcript();

  @Test
  void bothRoutesShareANumberThatNeverFalls() {
    assertThat(next("counter", "c1").body()).isEqualTo("{\"data\":{\"write_checkpoint\":\"1\"}}");
    for (String number : List.of("\"7\"", "5", "7")) {
      assertThat(choose("counter", number).body())
          .isEqualTo("{\"data\":{\"checkpoint_request_id\":\"7\"}}");
    }
    assertThat(number(next("counter", "c1"))).isEqualTo(8);
    assertThat(number(next("counter", "c2"))).isOne();
    assertThat(number(choose("counter", "9223372036854775807"))).isEqualTo(Long.MAX_VALUE);
    assertThat(number(choose("counter", "1"))).isEqualTo(Long.MAX_VALUE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"0", "\"0\"", "-1", "1.5", "\"x\"", "\"\"", "null", "[1]", "9223372036854775808"})
  void refusesANumberThatIsNotOne(String number) {
    Response response = choose("careless", number);

    assertThat(response.status()).isEqualTo(400);
    assertThat(response.body()).contains("PSYNC_S2001", "checkpoint_request_id");
  }

  @Test
  void needsATokenTheRightMethodAndAClientId() {
    String token = token("ann");
    assertThat(send("bad", "/write-checkpoint2.json", null).status()).isEqualTo(401);
    assertThat(send("bad", "/sync/checkpoint-request", "{}").status()).isEqualTo(401);
    assertThat(send(token, "/write-checkpoint2.json", "{}").status()).isEqualTo(404);
    assertThat(send(token, "/sync/checkpoint-request", "{\"checkpoint_request_id\":1}").body())
        .contains("client_id must be a string");
  }

  @Test
  void anIdleSourceConfirmsOnlyToThatDeviceAndEveryLaterRoundRepeatsIt() {
    ModelClient phone = device("ann", "phone").onLine(lines).connect().awaitFirstSync();
    List<ModelClient> others =
        List.of(device("ann", "tablet"), device("bob", "phone"), server.client("ann"));
    others.forEach(other -> other.connect().awaitFirstSync());
    lines.clear();

    next("ann", "phone");

    awaitConfirmed(phone, 1);
    assertThat(lines.kinds()).containsExactly("checkpoint_diff", "checkpoint_complete");
    RIG.commit("INSERT INTO notes VALUES ('a', 'ann', 'later'), ('b', 'bob', 'later')");
    assertSees(phone, "notes", "later");
    assertThat(phone.writeCheckpoint()).isOne();
    for (ModelClient other : others) {
      assertSees(other, "notes", "later");
      assertThat(other.checkpoints()).isEqualTo(2);
      assertThat(other.writeCheckpoint()).isZero();
    }
    assertThat(device("ann", "phone").connect().awaitFirstSync().writeCheckpoint()).isOne();
  }

  @Test
  void aNumericSubjectIsTheSameUserOnEveryRoute() {
    ModelClient client = server.client("", Map.of("sub", 42)).connect().awaitFirstSync();
    RIG.app.execute("INSERT INTO notes VALUES ('n', '42', 'uploaded')");

    send(signedToken("", Map.of("sub", 42)), "/write-checkpoint2.json", null);
    assertThat(number(send(token("42"), "/write-checkpoint2.json", null))).isEqualTo(2);

    awaitConfirmed(client, 2);
  }

  @Test
  void aNumberReachesAStreamOfAnotherProcessAndNeverOvertakesItsUpload() {
    try (var otherStore = PostgresStore.open(RIG.storage::dataSource, 2, false);
        var other = new SyncServer(otherStore, SyncLimits.DEFAULT)) {
      ModelClient client =
          other
              .client("far")
              .request("{\"client_id\":\"c1\"}")
              .onCheckpoint(held ->
                  assertThat((long) held.rows("notes").size())
                      .isGreaterThanOrEqualTo(held.writeCheckpoint()))
              .connect();
      for (int n = 1; n <= 20; n++) {
        RIG.app.execute("INSERT INTO notes VALUES ('far" + n + "', 'far', '')");
        send(
            n % 2 == 0 ? other : server,
            token("far"),
            "/write-checkpoint2.json?client_id=c1",
            null);
      }

      awaitConfirmed(client, 20);
    }
  }

  @Test
  void aDeviceFromAnotherServiceGetsTheRightRowsAndANumberAboveItsOld() {
    RIG.commit("INSERT INTO notes VALUES ('m', 'mover', 'current')");
    ModelClient client = device("mover", "c1").holding("1#notes|0[\"mover\"]", 9_000_000, "notes");
    assertThat(client.values("notes", "body")).containsExactly("stale");

    client.connect();

    assertSees(client, "notes", "current");
    eventually().until(() -> client.writeCheckpoint() > 1_000_000_000);
    long confirmed = client.writeCheckpoint();
    // A device that picks its own numbers may go on from its old ones until it connects again.
    assertThat(number(choose("mover", "58"))).isEqualTo(confirmed + 1);
    assertThat(number(next("mover", "c1"))).isEqualTo(confirmed + 2);
    client.close();
    client.connect();
    RIG.commit("UPDATE notes SET body = 'newer' WHERE id = 'm'");
    assertSees(client, "notes", "newer");
    awaitConfirmed(client, confirmed + 2);
  }

  @Test
  void withAnEventNumbersComeFromTheSourceAndCannotBeAskedFor() {
    server.close();
    try (var rig = new SyncRig()) {
      server = rig.serve();
      assertThat(next("ann", "c1").body()).contains("PSYNC_S2302");
      rig.app.execute(
          "CREATE TABLE uploads (user_id text PRIMARY KEY, client_id text, checkpoint bigint)");
      rig.deploy(
          SyncRig.CONFIG
              + "event_definitions: {write_checkpoints: {payloads: [SELECT * FROM uploads]}}");
      ModelClient client = device("ann", "c1").stayConnected().awaitFirstSync();

      assertThat(next("ann", "c1").status()).isEqualTo(422);
      assertThat(choose("ann", "5").status()).isEqualTo(422);
      rig.app.execute("INSERT INTO uploads VALUES ('ann', 'c1', 3)");
      awaitConfirmed(client, 3);
      server.close();
    }
  }

  private ModelClient device(String user, String id) {
    return server.client(user).request("{\"client_id\":\"" + id + "\"}");
  }

  private static void awaitConfirmed(ModelClient client, long number) {
    eventually().untilAsserted(() -> assertThat(client.writeCheckpoint()).isEqualTo(number));
  }

  private Response next(String user, String client) {
    return send(token(user), "/write-checkpoint2.json?client_id=" + client, null);
  }

  private Response choose(String user, String number) {
    return send(
        token(user),
        "/sync/checkpoint-request",
        "{\"client_id\":\"c1\",\"checkpoint_request_id\":" + number + "}");
  }

  private static long number(Response response) {
    return Long.parseLong(response.json().required("data").iterator().next().stringValue());
  }

  private static String token(String user) {
    return signedToken(user, Map.of());
  }

  private Response send(String token, String path, String body) {
    return send(server, token, path, body);
  }

  private static Response send(SyncServer to, String token, String path, String body) {
    var request =
        HttpRequest.newBuilder(URI.create(to.url() + path))
            .header("Authorization", "Token " + token);
    if (body != null) {
      request.POST(BodyPublishers.ofString(body));
    }
    var response = HTTP.sendAsync(request.build(), BodyHandlers.ofString()).join();
    return new Response(response.statusCode(), response.body());
  }
}

package dev.sluice.sync;

import static dev.sluice.testing.RSocketClient.JSON;
import static dev.sluice.testing.SluiceProcess.eventually;
import static dev.sluice.testing.SluiceProcess.signedToken;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.RSocketClient;
import dev.sluice.testing.StalledClient;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** RSocket over WebSocket, frame by frame. */
class WebSocketTest {
  private static final String BSON = "application/bson";
  private static final String KEEPALIVE = "00000000 0c80 0000000000000000 2a";
  private static final String REPLY = "00000000 0c00 0000000000000000 2a";
  private static final String COMPLETE = "00000001 2840";
  private static final String ANN = signedToken("ann", Map.of());

  @AutoClose private static final SyncRig RIG = new SyncRig().deploy(SyncRig.CONFIG);

  @AutoClose private final SyncServer server = new SyncServer(RIG.store, new SyncLimits(2, 4, 8));
  @AutoClose private final RSocketClient client = new RSocketClient(server.url());

  @BeforeAll
  static void addRows() {
    RIG.commit(
        """
        INSERT INTO notes VALUES ('a', 'ann', 'hello'), ('5000000000', 'bob', repeat('é', 1500000));
        INSERT INTO members VALUES ('ann', 'l');
        INSERT INTO members SELECT 'five', n FROM generate_series(1, 5) n
        """);
  }

  @Test
  void sendsALineForEachCreditAndAnswersKeepAlivesWithoutAny() throws InterruptedException {
    client.setup(ANN).request(2, "{}");
    assertThat(client.line().has("checkpoint")).isTrue();
    assertThat(client.line().at("/data/data/0/data").stringValue()).contains("hello");
    client.send(KEEPALIVE).expect(REPLY);

    assertThat(client.credit(1).line().has("partial_checkpoint_complete")).isTrue();
    client.send(KEEPALIVE).expect(REPLY);
    assertThat(client.credit(Integer.MAX_VALUE).line().has("checkpoint_complete")).isTrue();

    client.send("00000001 2400").expectClosed();
    eventually().until(() -> server.service.openStreams() == 0);
  }

  @Test
  void takesBsonFromOlderSdksAndSendsRowsOfAnySize() throws InterruptedException {
    client
        .setup(BSON, 90_000, bson("{token: 'Bearer " + ANN + "'}"))
        .request(
            10,
            bson("{path: '/sync/stream'}"),
            bson(
                """
                {buckets: [], client_id: null, parameters: {n: 0.5}, streams: {include_defaults: false,
                  subscriptions: [{stream: 'note', parameters: {id: '5000000000'}, override_priority: 1.0}]}}
                """));

    assertThat(client.line().at("/checkpoint/buckets/0/priority").intValue()).isOne();
    assertThat(client.line().at("/data/data/0/data").stringValue()).contains("é".repeat(1_500_000));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          application/json | {"token":"Token abc"} | [PSYNC_S2101]
          application/json | {"token":"abc"}       | [PSYNC_S2106]
          application/json | {"token":7}           | [PSYNC_S2106]
          application/json | ''                    | [PSYNC_S2106]
          application/json | {                     | [PSYNC_S2001]
          text/plain       | {}                    | [PSYNC_S2004]
          """)
  void rejectsABadSetup(String type, String metadata, String code) throws InterruptedException {
    client.setup(type, 90_000, metadata.getBytes(UTF_8)).request(10, "{}");

    assertThat(client.error(0, 0x003)).startsWith(code);
  }

  @ParameterizedTest
  @CsvSource({
    "a binary value that claims 2 GB, 0d000000 05 6100 f0ffff7f 00 00",
    "a string that claims 2 GB, 0d000000 02 6100 f0ffff7f 00 00",
    "a document that is cut short, 40000000 10 6100",
    "an unknown type, 08000000 77 6100 00"
  })
  void rejectsDamagedBson(String damage, String hex) throws InterruptedException {
    client.setup(BSON, 90_000, HexFormat.of().parseHex(hex.replace(" ", "")));

    assertThat(client.error(0, 0x003)).as(damage).contains("[PSYNC_S2001]", "BSON");
  }

  @Test
  void rejectsBsonThatIsNestedTooDeeply() throws InterruptedException {
    client.setup(BSON, 90_000, HexFormat.of().parseHex("00700000036100".repeat(4000)));

    assertThat(client.error(0, 0x003)).contains("nested");
  }

  @ParameterizedTest
  @CsvSource({
    "'', cut short",
    "00000000 0500 0001, cut short",
    "00000001 1000, type 4",
    KEEPALIVE + ", SETUP"
  })
  void namesWhatIsWrongWithAFrame(String hex, String named) throws InterruptedException {
    assertThat(client.send(hex).error(0, 0x003)).contains("[PSYNC_S2001]", named);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ann  | /other       | {}             | [PSYNC_S2002]
          ann  | /sync/stream | {"buckets":{}} | buckets must be an array
          five | /sync/stream | {}             | [PSYNC_S2305]
          """)
  void failsABadRequestWithoutNeedingCredit(String user, String path, String body, String named)
      throws InterruptedException {
    client
        .setup(signedToken(user, Map.of()))
        .request(0, ("{\"path\":\"" + path + "\"}").getBytes(UTF_8), body.getBytes(UTF_8));

    assertThat(client.error(1, 0x201)).contains(named);
  }

  @Test
  void onlyAKnownUsersRequestMayBeLarge() throws InterruptedException {
    assertThat(client.setup("x".repeat(40_000)).error(0, 0x003)).contains("32768 bytes");
    try (var large = new RSocketClient(server.url());
        var tooLarge = new RSocketClient(server.url())) {
      large.setup(ANN).request(1, " ".repeat(1_049_000) + "{}");
      assertThat(large.line().has("checkpoint")).isTrue();
      tooLarge.setup(ANN).request(1, " ".repeat(3_000_000) + "{}");
      assertThat(tooLarge.error(0, 0x101)).contains("1049376 bytes");
    }
  }

  @Test
  void sharesTheLimitOnStreamsWithHttp() throws InterruptedException {
    server.synced("ann");
    server.synced("ann");

    assertThat(client.setup(ANN).request(1, "{}").error(0, 0x003)).startsWith("[PSYNC_S2304]");
  }

  @Test
  void completesTheStreamWhenItsTokenHasExpired() throws InterruptedException {
    client.setup(signedToken("ann", Map.of("exp", Instant.now().getEpochSecond() - 5)));

    assertThat(client.request(1, "{}").line()).hasToString("{\"token_expires_in\":0}");
    client.expect(COMPLETE);
    client.expectClosed();
  }

  @Test
  void dropsAClientThatIsSilentForItsLifetimeThoughDataFlows() {
    byte[] metadata = ("{\"token\":\"Token " + ANN + "\"}").getBytes(UTF_8);
    int reads = server.reads();
    client.setup(JSON, 1_500, metadata).request(Integer.MAX_VALUE, "{}");
    eventually().until(() -> server.reads() > reads);

    eventually()
        .until(() -> {
          RIG.app.execute("INSERT INTO todos VALUES (gen_random_uuid(), 'l', '')");
          return server.service.openStreams() == 0;
        });
    RIG.commit("DELETE FROM todos; UPDATE members SET list = 'm' WHERE member = 'ann'");
  }

  @Test
  void everySeatIsFreedHoweverItsStreamEnds() throws InterruptedException, IOException {
    String five = signedToken("five", Map.of());
    for (int i = 0; i < 80; i++) {
      for (var expected : Map.of("bad", 401, five, 500, ANN, 200).entrySet()) {
        try (var http = new StalledClient(server.url(), expected.getKey())) {
          assertThat(http.status()).isEqualTo(expected.getValue());
        }
        awaitNoStreams();
        try (var socket = new RSocketClient(server.url())) {
          socket.setup(expected.getKey()).request(i % 2 == 0 ? 1 : 100, "{}");
          switch (expected.getValue()) {
            case 401 -> socket.error(0, 0x003);
            case 500 -> socket.error(1, 0x201);
            default -> socket.line();
          }
        }
        awaitNoStreams();
      }
    }

    JsonNode first = client.setup(ANN).request(1, "{}").line();
    assertThat(first.has("checkpoint")).isTrue();
  }

  private void awaitNoStreams() {
    eventually().pollInterval(Duration.ofMillis(1)).until(() -> server.service.openStreams() == 0);
  }

  private static byte[] bson(String json) {
    ByteBuffer document = RawBsonDocument.parse(json).getByteBuffer().asNIO();
    var bytes = new byte[document.remaining()];
    document.get(bytes);
    return bytes;
  }
}

package dev.sluice.sync;

import static dev.sluice.testing.SluiceProcess.eventually;
import static dev.sluice.testing.SluiceProcess.signedToken;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModelClient;
import dev.sluice.testing.Program;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** How streams are opened, refused and ended. */
class SyncServletTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @AutoClose private static final SyncRig RIG = new SyncRig().deploy(SyncRig.CONFIG);

  @AutoClose private final SyncServer server = new SyncServer(RIG.store, new SyncLimits(2, 4, 8));

  @BeforeAll
  static void addRows() {
    RIG.commit(
        """
        INSERT INTO notes VALUES ('a', 'ann', 'hello'), ('b', 'bob', 'private');
        INSERT INTO members SELECT 'five', n FROM generate_series(1, 5) n;
        INSERT INTO members SELECT 'nine', n FROM generate_series(1, 9) n
        """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{}",
        "\uFEFF{\"parameters\":null,\"streams\":null,\"buckets\":null,\"unknown\":[1]}",
        "{\"streams\":{},\"buckets\":[{\"name\":\"unknown\",\"after\":\"9223372036854775807\"}]}"
      })
  void needsNoFieldAndNestsRowsUnlessAskedForText(String body) throws IOException {
    assertThat(firstRound(post("ann", body)).get(1).at("/data/data/0/data/body").asString())
        .isEqualTo("hello");
  }

  @Test
  void namingAnotherUsersBucketGrantsNothing() throws IOException {
    JsonNode bobs = firstRound(post("bob", "")).getFirst().at("/checkpoint/buckets/0/bucket");

    List<JsonNode> lines =
        firstRound(post("ann", "{\"buckets\":[{\"name\":" + bobs + ",\"after\":\"0\"}]}"));

    assertThat(lines.toString()).contains("hello").doesNotContain("private").doesNotContain("bob");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          */*                                                                    | application/x-ndjson
          not a type                                                             | application/x-ndjson
          application/vnd.powersync.bson-stream;q=0.5,application/x-ndjson       | application/x-ndjson
          application/vnd.powersync.bson-stream;q=0.9,application/x-ndjson;q=0.8 | application/vnd.powersync.bson-stream
          """)
  void choosesTheEncoding(String accept, String type) throws IOException {
    var response = send(as("ann").header("Accept", accept).POST(BodyPublishers.noBody()));
    response.body().close();

    assertThat(response.headers().allValues("Content-Type")).containsExactly(type);
    assertThat(response.headers().allValues("X-Accel-Buffering")).containsExactly("no");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"buckets":                                                        | not JSON
          {} {}                                                              | not JSON
          []                                                                 | The request must be an object
          {"buckets":{}}                                                     | buckets must be an array
          {"buckets":[7]}                                                    | buckets[].name
          {"buckets":[{"name":"b","after":3}]}                               | buckets[].after
          {"buckets":[{"name":"b","after":"x"}]}                             | buckets[].after
          {"buckets":[{"name":"b","after":"-1"}]}                            | buckets[].after
          {"parameters":[]}                                                  | parameters must be an object
          {"raw_data":"yes"}                                                 | raw_data
          {"streams":{"subscriptions":[{}]}}                                 | subscriptions[].stream
          {"streams":{"subscriptions":[{"stream":"s","override_priority":4}]}}   | override_priority
          {"streams":{"subscriptions":[{"stream":"s","override_priority":1.5}]}} | override_priority
          {"streams":{"subscriptions":[{"stream":"s","override_priority":"1"}]}} | override_priority
          """)
  void namesWhatIsWrongWithARequest(String body, String named) {
    assertRefused(post("ann", body), 400, "PSYNC_S2001", named);
  }

  @Test
  void refusesABodyPastItsLimits() {
    assertRefused(post("ann", "[".repeat(101)), 400, "PSYNC_S2001", "more than 100 deep");
    assertRefused(post("ann", "[" + "[],".repeat(260_000)), 400, "PSYNC_S2001", "JSON tokens");
    byte[] large = " ".repeat(1_049_377).getBytes(UTF_8);
    BodyPublisher unsized = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(large));
    for (BodyPublisher body : List.of(unsized, BodyPublishers.ofByteArray(large))) {
      assertRefused(send(as("ann").POST(body)), 413, "PSYNC_S2001", "1049376 bytes");
    }
  }

  @Test
  void refusesBadTokensAndMethodsButNotPreflights() {
    assertRefused(send(request().POST(BodyPublishers.noBody())), 401, "PSYNC_S2106", "required");
    String expired =
        signedToken("ann", Map.of("iat", secondsFromNow(-600), "exp", secondsFromNow(-90)));
    assertRefused(
        send(request().header("Authorization", "Token " + expired).POST(BodyPublishers.noBody())),
        401,
        "PSYNC_S2103",
        "expired");
    assertRefused(send(as("ann").GET()), 404, "PSYNC_S2002", "POST");

    var preflight = send(request().method("OPTIONS", BodyPublishers.noBody()));
    assertThat(preflight.statusCode()).isEqualTo(204);
    assertThat(preflight.headers().firstValue("Access-Control-Allow-Headers").orElseThrow())
        .contains("Authorization");
  }

  @Test
  void namesTheLimitThatAUserIsPastAndFreesTheSeat() {
    for (int i = 0; i < 3; i++) {
      assertRefused(post("five", ""), 500, "PSYNC_S2305", "max_buckets_per_connection");
      assertRefused(post("nine", ""), 500, "PSYNC_S2305", "max_parameter_query_results");
    }
    assertThat(server.synced("ann").rows("notes")).hasSize(1);
  }

  @Test
  void endsAStreamThatOutgrowsALimit() {
    ModelClient client = server.synced("growing");

    RIG.commit("INSERT INTO members SELECT 'growing', n FROM generate_series(1, 5) n");

    eventually().until(() -> !client.isConnected());
    assertThat(client.checkpoints()).isOne();
  }

  @Test
  void admitsAnotherClientOnceOneHasGone() {
    server.synced("ann");
    ModelClient leaving = server.synced("leaving");
    assertRefused(post("bob", ""), 429, "PSYNC_S2304", "max_concurrent_connections");

    leaving.close();

    server.client("bob").stayConnected().awaitFirstSync();
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "zstd"})
  void curlReadsACompressedStreamAsItComesAndToItsEnd(String name, @TempDir Path folder) {
    var command =
        new ProcessBuilder(
            "curl",
            "-sSNi",
            "--compressed",
            "-XPOST",
            "-HAccept-Encoding: " + name,
            "-HAuthorization: Token " + signedToken(name, Map.of()),
            server.url() + "/sync/stream");
    try (var curl = new Program(command, folder.resolve("stream"))) {
      eventually().until(() -> curl.output().contains("\"checkpoint_complete"));
      RIG.commit("INSERT INTO notes VALUES ('%1$s', '%1$s', 'a later write')".formatted(name));
      eventually().until(() -> curl.output().contains("a later write"));
      server.service.close();

      assertThat(curl.awaitExit()).as(curl.output()).isZero();
      assertThat(curl.output()).contains("Content-Encoding: " + name);
    }
  }

  @Test
  void aConnectionServesTheNextRequestOnceItsStreamHasEnded() throws IOException {
    String late = signedToken("ann", Map.of("exp", secondsFromNow(-5)));
    String request =
        "POST /sync/stream HTTP/1.1\r\nHost: sluice\r\nAuthorization: Token " + late + "\r\n\r\n";
    try (var socket =
            new Socket(InetAddress.getLoopbackAddress(), URI.create(server.url()).getPort());
        var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))) {
      for (int i = 0; i < 3; i++) {
        socket.getOutputStream().write(request.getBytes(UTF_8));

        assertThat(in.lines().takeWhile(line -> !line.equals("0")).toList())
            .contains("HTTP/1.1 200 OK", "{\"token_expires_in\":0}");
      }
    }
  }

  @Test
  void endsAStreamWhenItsTokenExpires() {
    assertThat(linesUntilExpiry(-5)).isEqualTo("[{\"token_expires_in\":0}]");

    // On a busy machine, a short life can be over before the first checkpoint.
    var seconds = new AtomicInteger();
    String lines =
        eventually()
            .until(
                () -> linesUntilExpiry(seconds.addAndGet(2)),
                sent -> sent.contains("checkpoint_complete"));
    assertThat(lines).endsWith("{\"token_expires_in\":0}]");
  }

  private String linesUntilExpiry(int seconds) {
    var lines = new Transcript();
    ModelClient client =
        server.client("ann", Map.of("exp", secondsFromNow(seconds))).onLine(lines).connect();
    eventually().until(() -> !client.isConnected());
    return lines.toString();
  }

  @Test
  void closingEndsOpenStreamsAndRefusesNewOnes() {
    ModelClient client = server.synced("ann");

    server.service.close();

    eventually().until(() -> !client.isConnected());
    assertRefused(post("ann", ""), 503, "PSYNC_S2003", "shutting down");
  }

  private static long secondsFromNow(int seconds) {
    return Instant.now().getEpochSecond() + seconds;
  }

  private HttpRequest.Builder request() {
    return HttpRequest.newBuilder(URI.create(server.url() + "/sync/stream"));
  }

  private HttpRequest.Builder as(String user) {
    return request().header("Authorization", "Bearer " + signedToken(user, Map.of()));
  }

  private HttpResponse<InputStream> post(String user, String body) {
    return send(as(user).POST(BodyPublishers.ofString(body)));
  }

  private static HttpResponse<InputStream> send(HttpRequest.Builder request) {
    return HTTP.sendAsync(request.build(), BodyHandlers.ofInputStream()).join();
  }

  private static List<JsonNode> firstRound(HttpResponse<InputStream> response) throws IOException {
    assertThat(response.statusCode()).isEqualTo(200);
    try (var in = new BufferedReader(new InputStreamReader(response.body(), UTF_8))) {
      return in.lines()
          .map(JsonMapper.shared()::readTree)
          .takeWhile(line -> !line.has("checkpoint_complete"))
          .toList();
    }
  }

  private static void assertRefused(
      HttpResponse<InputStream> response, int status, String code, String named) {
    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(response.headers().allValues("Access-Control-Allow-Origin")).containsExactly("*");
    JsonNode error = JsonMapper.shared().readTree(response.body()).get("error");
    assertThat(error.get("code").asString()).isEqualTo(code);
    assertThat(error.toString()).contains(named);
  }
}

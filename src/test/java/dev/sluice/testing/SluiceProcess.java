package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.util.Base64URL;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.awaitility.core.ConditionFactory;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The packaged jar, running on a free port, for {@code *IT} tests. */
public final class SluiceProcess implements AutoCloseable {
  public static final String ADMIN_TOKEN = "the-admin-token-of-the-tests";
  public static final String JWT_SECRET = "the-signing-secret-of-the-tests-32-bytes";
  public static final String KEY_ID = "test";
  public static final String AUDIENCE = "sluice-test";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public record Response(int status, String body) {
    public JsonNode json() {
      return JsonMapper.shared().readTree(body);
    }
  }

  private final int port = TestPostgres.freePort();
  private final Path folder;
  private final List<String> command;
  private Program program;

  private SluiceProcess(String sourceUri, String storeUri, String settings, String... jvmFlags) {
    String config =
        """
        port: %d
        replication: { connections: [{ type: postgresql, uri: '%s', sslmode: disable }] }
        storage: { uri: '%s', %s }
        client_auth:
          audience: [%s]
          jwks: { keys: [{ kty: oct, alg: HS256, kid: %s, k: '%s' }] }
        api: { tokens: [%s] }
        """
            .formatted(
                port,
                sourceUri,
                storeUri,
                storeUri.startsWith("mongodb") ? "type: mongodb" : "sslmode: disable",
                AUDIENCE,
                KEY_ID,
                Base64URL.encode(JWT_SECRET),
                ADMIN_TOKEN);
    try {
      folder = Files.createTempDirectory("sluice-process");
      Files.writeString(folder.resolve("service.yaml"), config + settings);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    command = command(List.of(jvmFlags), "start", "-c", "service.yaml");
  }

  /** Starts the service and waits until it has started. */
  public static SluiceProcess start(String sourceUri, String storeUri, String... jvmFlags) {
    return configure(sourceUri, storeUri, "", jvmFlags).start();
  }

  /** A service that is not running yet, with these further top-level keys in its YAML file. */
  public static SluiceProcess configure(
      String sourceUri, String storeUri, String settings, String... jvmFlags) {
    return new SluiceProcess(sourceUri, storeUri, settings, jvmFlags);
  }

  /** Adds a flag of the start command. */
  public SluiceProcess with(String flag) {
    command.add(flag);
    return this;
  }

  /** The command line that runs the packaged jar. */
  public static List<String> command(List<String> jvmFlags, String... arguments) {
    var line = new ArrayList<String>();
    line.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    line.add("-XX:+UseSerialGC");
    // These processes end before the optimising compiler would pay off.
    line.add("-XX:TieredStopAtLevel=1");
    line.addAll(jvmFlags);
    line.addAll(List.of("-jar", Path.of("target/sluice.jar").toAbsolutePath().toString()));
    line.addAll(List.of(arguments));
    return line;
  }

  /** Polls often and is patient, because tests share a small machine. */
  public static ConditionFactory eventually() {
    return await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(2));
  }

  /** Starts the process, for the first time or again, and waits until it has started. */
  public SluiceProcess start() {
    launch();
    return awaitStart();
  }

  public SluiceProcess awaitStart() {
    eventually()
        .failFast(() -> assertThat(program.isAlive()).as(this::log).isTrue())
        .ignoreExceptions()
        .until(() -> get("/probes/startup").status() == 200);
    return this;
  }

  /** Starts the process without waiting for anything. */
  public Program launch() {
    assertThat(program == null || !program.isAlive()).as("the former process has ended").isTrue();
    program = new Program(new ProcessBuilder(command).directory(folder.toFile()), logFile());
    return program;
  }

  /** The working folder, which holds service.yaml. */
  public Path folder() {
    return folder;
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  public String token(String user) {
    return token(user, Map.of());
  }

  public String token(String user, Map<String, ?> claims) {
    return signedToken(user, claims);
  }

  /** A token for an hour. The given claims win over the usual ones. */
  public static String signedToken(String user, Map<String, ?> claims) {
    long now = Instant.now().getEpochSecond();
    var all =
        new HashMap<String, Object>(
            Map.of("sub", user, "aud", AUDIENCE, "iat", now, "exp", now + 3600));
    all.putAll(claims);
    var header = new JWSHeader.Builder(JWSAlgorithm.HS256).keyID(KEY_ID).build();
    var token = new JWSObject(header, new Payload(all));
    try {
      token.sign(new MACSigner(JWT_SECRET.getBytes(UTF_8)));
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
    return token.serialize();
  }

  /** Deploys a sync config and returns its version's label, for {@link #awaitActive}. */
  public String deploy(String yaml) {
    Response response = post("/api/sync-rules/v1/deploy", Map.of("content", yaml));
    assertThat(response.status()).as(response.body()).isEqualTo(200);
    return response.json().at("/data/slot_name").asString();
  }

  public void awaitActive(String label) {
    eventually()
        .untilAsserted(() -> assertThat(active("slot_name")).as(this::log).isEqualTo(label));
  }

  /** A field of the active sync config, such as its content, or "" if none is active. */
  public String active(String field) {
    return get("/api/sync-rules/v1/current").json().at("/data/current/" + field).asString("");
  }

  /** Opens a sync stream with curl, whose output is then the stream's lines. */
  public Program curlStream(String user) {
    return curlStreamWith(token(user));
  }

  public Program curlStreamWith(String token) {
    var curl =
        new ProcessBuilder(
            "curl",
            "-sSN",
            "--header",
            "Authorization: Bearer " + token,
            "--header",
            "Content-Type: application/json",
            "--data",
            "{}",
            url() + "/sync/stream");
    return new Program(curl, folder.resolve(UUID.randomUUID() + ".ndjson"));
  }

  /** A GET with the admin token. */
  public Response get(String path) {
    return send(path, HttpRequest.newBuilder());
  }

  /** A POST with the admin token, of {@code body} as JSON. */
  public Response post(String path, Object body) {
    return send(
        path,
        HttpRequest.newBuilder()
            .header("Content-Type", "application/json")
            .POST(BodyPublishers.ofString(JsonMapper.shared().writeValueAsString(body))));
  }

  private Response send(String path, HttpRequest.Builder request) {
    request.uri(URI.create(url() + path)).header("Authorization", "Bearer " + ADMIN_TOKEN);
    var response =
        HTTP.sendAsync(request.timeout(Duration.ofMinutes(1)).build(), BodyHandlers.ofString())
            .join();
    return new Response(response.statusCode(), response.body());
  }

  /** Sends SIGKILL and waits for the end. */
  public void kill() {
    program.kill();
  }

  /** Sends a signal such as TERM, STOP or CONT. */
  public void signal(String name) {
    program.signal(name);
  }

  public int awaitExit() {
    return program.awaitExit();
  }

  /** What every run so far has printed. */
  public String log() {
    return program.output();
  }

  private Path logFile() {
    return folder.resolve("service.log");
  }

  @Override
  public void close() {
    if (program != null) {
      kill();
    }
    FileSystemUtils.deleteRecursively(folder.toFile());
  }
}

package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.SluiceProcess.Response;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.bson.RawBsonDocument;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Syncs a {@link ModelDevice} over HTTP, on a thread of its own. Each new connection resumes from
 * what the device holds. A breach of the protocol, or a callback's failure, ends the syncing and is
 * thrown by every later question and by {@link #close}.
 */
public final class ModelClient implements AutoCloseable {
  private static final String BSON = "application/vnd.powersync.bson-stream";
  private static final String NDJSON = "application/x-ndjson";
  private static final JsonMapper JSON = JsonMapper.shared();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final List<String> urls = new ArrayList<>();
  private final String token;
  private final ModelDevice device = new ModelDevice();
  private String encoding = NDJSON;
  private String request = "{}";
  private Consumer<JsonNode> onLine = _ -> {};
  private Consumer<ModelDevice> onCheckpoint = _ -> {};
  private Thread thread;
  private volatile Throwable failure;
  private volatile Response refusal;

  public ModelClient(String url, String token) {
    urls.add(url);
    this.token = token;
  }

  public static ModelClient of(SluiceProcess sluice, String user) {
    return new ModelClient(sluice.url(), sluice.token(user));
  }

  /** Takes turns between the processes, as behind a load balancer. */
  public ModelClient or(SluiceProcess other) {
    return or(other.url());
  }

  public ModelClient or(String url) {
    urls.add(url);
    return this;
  }

  public ModelClient bson(boolean wanted) {
    encoding = wanted ? BSON : NDJSON;
    return this;
  }

  /** Further fields of the request, as a JSON object. */
  public ModelClient request(String json) {
    request = json;
    return this;
  }

  /** Starts with a bucket from another service, which has one row whose body is "stale". */
  public ModelClient holding(String bucket, long op, String table) {
    device.hold(bucket, op, table);
    return this;
  }

  /** Sees each line before it is applied. While it blocks, the client reads nothing. */
  public ModelClient onLine(Consumer<JsonNode> callback) {
    onLine = callback;
    return this;
  }

  /** Sees the device at each completed checkpoint. */
  public ModelClient onCheckpoint(Consumer<ModelDevice> callback) {
    onCheckpoint = callback;
    return this;
  }

  /** Opens one stream. */
  public ModelClient connect() {
    return start(false);
  }

  /** Opens a stream, and another whenever that is refused or ends. */
  public ModelClient stayConnected() {
    return start(true);
  }

  public ModelClient awaitFirstSync() {
    SluiceProcess.eventually()
        .failFast(() -> assertThat(isConnected() || checkpoints() > 0).as("%s", refusal).isTrue())
        .until(() -> checkpoints() > 0);
    return this;
  }

  public List<JsonNode> rows(String table) {
    return ask(held -> held.rows(table));
  }

  /** One column of {@link #rows}, as text. */
  public List<String> values(String table, String column) {
    return rows(table).stream().map(row -> row.required(column).asString()).toList();
  }

  public int checkpoints() {
    return ask(ModelDevice::checkpoints);
  }

  public long operations() {
    return ask(ModelDevice::operations);
  }

  public long writeCheckpoint() {
    return ask(ModelDevice::writeCheckpoint);
  }

  /** Whether a stream is open or being opened. */
  public boolean isConnected() {
    boolean alive = thread != null && thread.isAlive();
    return ask(_ -> alive);
  }

  /** The last answer that was not a stream, or null. */
  public Response refusal() {
    return refusal;
  }

  /** Disconnects. The device keeps its data, and can connect again. */
  @Override
  public void close() {
    if (thread != null) {
      thread.interrupt();
    }
    SluiceProcess.eventually().pollInSameThread().until(() -> !isConnected());
  }

  private <T> T ask(Function<ModelDevice, T> question) {
    if (failure != null) {
      throw new IllegalStateException("The client failed: " + failure, failure);
    }
    synchronized (device) {
      return question.apply(device);
    }
  }

  private ModelClient start(boolean again) {
    assertThat(isConnected()).as("already connected").isFalse();
    thread = Thread.ofVirtual().start(() -> run(again));
    return this;
  }

  private void run(boolean again) {
    try {
      do {
        try {
          stream();
        } catch (IOException _) {
          // The service has gone, or this client was closed.
        }
        Thread.sleep(again ? 50 : 0);
      } while (again);
    } catch (InterruptedException _) {
      // Closed.
    } catch (RuntimeException | AssertionError e) {
      failure = e;
    }
  }

  private void stream() throws IOException, InterruptedException {
    String url = urls.getFirst();
    Collections.rotate(urls, -1);
    ObjectNode body = (ObjectNode) JSON.readTree(request);
    body.put("raw_data", true).putPOJO("buckets", ask(ModelDevice::resume));
    var response =
        HTTP.send(
            HttpRequest.newBuilder(URI.create(url + "/sync/stream"))
                .header("Authorization", "Token " + token)
                .header("Content-Type", "application/json")
                .header("Accept", encoding)
                .POST(BodyPublishers.ofString(JSON.writeValueAsString(body)))
                .build(),
            BodyHandlers.ofInputStream());
    try (var in = new BufferedInputStream(response.body())) {
      if (response.statusCode() != 200) {
        refusal = new Response(response.statusCode(), new String(in.readAllBytes(), UTF_8));
        return;
      }
      assertThat(response.headers().firstValue("Content-Type")).hasValue(encoding);
      while (!Thread.currentThread().isInterrupted()) {
        JsonNode line = encoding.equals(BSON) ? readBson(in) : readNdjson(in);
        onLine.accept(line);
        synchronized (device) {
          if (device.apply(line)) {
            onCheckpoint.accept(device);
          }
        }
      }
    }
  }

  private static JsonNode readNdjson(InputStream in) throws IOException {
    var line = new ByteArrayOutputStream();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      line.write(next);
    }
    return JSON.readTree(line.toByteArray());
  }

  private static JsonNode readBson(InputStream in) throws IOException {
    in.mark(Integer.BYTES);
    int length = ByteBuffer.wrap(read(in, Integer.BYTES)).order(ByteOrder.LITTLE_ENDIAN).getInt();
    in.reset();
    return JSON.readTree(new RawBsonDocument(read(in, length)).toJson());
  }

  private static byte[] read(InputStream in, int length) throws IOException {
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException();
    }
    return bytes;
  }
}

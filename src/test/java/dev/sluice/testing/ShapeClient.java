package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Follows one shape over HTTP, and fails on any message that does not fit the rows it holds. */
public final class ShapeClient {
  public static final String SECRET = "the-shape-secret-of-the-tests";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public record Response(int status, HttpHeaders headers, String body) {
    public JsonNode json() {
      return JsonMapper.shared().readTree(body);
    }

    public String header(String name) {
      return headers.firstValue(name).orElse(null);
    }

    /** The messages that are about rows. */
    public List<JsonNode> changes() {
      return json().valueStream().filter(message -> message.has("key")).toList();
    }
  }

  public String handle;
  public String offset = "-1";

  private final String url;
  private final Map<String, String> shape = new LinkedHashMap<>(Map.of("secret", SECRET));
  private final Map<String, ObjectNode> rows = new HashMap<>();

  /** {@code parameters} are names and values in turn. */
  public ShapeClient(String url, String... parameters) {
    this.url = url;
    put(shape, parameters);
  }

  /** A parameter whose value is null is left out. */
  private static void put(Map<String, String> into, String... parameters) {
    for (int i = 0; i < parameters.length; i += 2) {
      into.put(parameters[i], parameters[i + 1]);
    }
  }

  /** A request for the shape at the client's position, with these further parameters. */
  public HttpRequest.Builder request(String... parameters) {
    var all = new LinkedHashMap<>(shape);
    put(all, "offset", offset, "handle", handle);
    put(all, parameters);
    all.values().removeIf(Objects::isNull);
    String query =
        all.entrySet().stream()
            .map(each ->
                URLEncoder.encode(each.getKey(), UTF_8)
                    + "="
                    + URLEncoder.encode(each.getValue(), UTF_8))
            .collect(joining("&"));
    return HttpRequest.newBuilder(URI.create(url + "/v1/shape?" + query))
        .timeout(Duration.ofMinutes(2));
  }

  public static CompletableFuture<Response> sendAsync(HttpRequest.Builder request) {
    return HTTP.sendAsync(request.build(), BodyHandlers.ofString())
        .thenApply(
            response -> new Response(response.statusCode(), response.headers(), response.body()));
  }

  public static Stream<String> lines(HttpRequest.Builder request) {
    return HTTP.sendAsync(request.build(), BodyHandlers.ofLines()).join().body();
  }

  /** Leaves the client where it is. */
  public Response get(String... parameters) {
    return sendAsync(request(parameters)).join();
  }

  public Response send(String method, String body, String... parameters) {
    return sendAsync(request(parameters).method(method, BodyPublishers.ofString(body))).join();
  }

  /** Reads until it is up to date, and returns the changes that it got. A 409 is a failure. */
  public List<JsonNode> pull() {
    List<JsonNode> changes = new ArrayList<>();
    while (true) {
      Response page = get();
      if (page.status() == 503) {
        continue;
      }
      assertThat(page.status()).as(page.body()).isEqualTo(200);
      handle = page.header("electric-handle");
      offset = page.header("electric-offset");
      page.changes().forEach(this::apply);
      changes.addAll(page.changes());
      if (page.header("electric-up-to-date") != null) {
        return changes;
      }
    }
  }

  /** Waits for its handle to be refused, and starts again. */
  public void refetch() {
    SluiceProcess.eventually().until(() -> get().status() == 409);
    String dropped = handle;
    handle = null;
    offset = "-1";
    rows.clear();
    pull();
    assertThat(handle).isNotEqualTo(dropped);
  }

  private void apply(JsonNode change) {
    String key = change.get("key").asString();
    String operation = change.at("/headers/operation").asString();
    if (!"changes_only".equals(shape.get("log"))) {
      assertThat(rows.containsKey(key))
          .as("holds the row of %s", change)
          .isEqualTo(!operation.equals("insert"));
    }
    if (operation.equals("delete")) {
      rows.remove(key);
    } else {
      rows.computeIfAbsent(key, _ -> JsonMapper.shared().createObjectNode())
          .setAll((ObjectNode) change.get("value"));
    }
  }

  /** Each row's values, joined by bars, in sorted order. */
  public List<String> rows() {
    return rows.values().stream()
        .map(row ->
            row.valueStream()
                .map(value -> value.isNull() ? "NULL" : value.stringValue())
                .collect(joining("|")))
        .sorted()
        .toList();
  }
}

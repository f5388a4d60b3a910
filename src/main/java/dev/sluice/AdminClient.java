package dev.sluice;

import dev.sluice.config.ConfigException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Option;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls a running service's admin API. As a mixin, it gives a command the token's option. */
final class AdminClient {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final JsonMapper JSON = JsonMapper.shared();

  @Option(
      names = "--token",
      paramLabel = "TOKEN",
      description = "The service's admin token (PS_ADMIN_TOKEN).")
  private String token = System.getenv().getOrDefault("PS_ADMIN_TOKEN", "");

  /** Posts the body as JSON, and returns the answer's {@code data}. */
  <T> T post(String serviceUrl, String path, Object body, Class<T> answer)
      throws InterruptedException {
    try (var http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      return read(http.send(request(serviceUrl, path, body), BodyHandlers.ofString()), answer);
    } catch (IOException e) {
      throw new ConfigException("Cannot reach the service at %s (%s).".formatted(serviceUrl, e));
    }
  }

  private HttpRequest request(String serviceUrl, String path, Object body) {
    if (!serviceUrl.matches("https?://\\S+")) {
      throw new ConfigException("--against must be a URL such as http://localhost:8080.");
    }
    if (!token.strip().matches("\\p{Graph}+")) {
      throw new ConfigException(
          "Give one of the service's api.tokens in --token or PS_ADMIN_TOKEN.");
    }
    return HttpRequest.newBuilder(URI.create(serviceUrl.replaceFirst("/+$", "") + path))
        .timeout(TIMEOUT)
        .header("Authorization", "Bearer " + token.strip())
        .header("Content-Type", "application/json")
        .POST(BodyPublishers.ofString(JSON.writeValueAsString(body)))
        .build();
  }

  private static <T> T read(HttpResponse<String> response, Class<T> answer) {
    String refusal = "%s answered with status %d.".formatted(response.uri(), response.statusCode());
    try {
      JsonNode body = JSON.readTree(response.body());
      if (response.statusCode() == 200) {
        return JSON.treeToValue(body.required("data"), answer);
      }
      for (String part : List.of("description", "details")) {
        refusal = (refusal + "\n" + body.path("error").path(part).asString("")).strip();
      }
    } catch (JacksonException _) {
      refusal += " Is it a Sluice service?";
    }
    throw new ConfigException(TerminalText.printable(refusal));
  }
}

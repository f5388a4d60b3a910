package dev.sluice;

import dev.sluice.admin.DeployReport;
import dev.sluice.admin.ReportedError;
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
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a running service says of a sync config.
 *
 * @param deploy null if the config cannot be deployed
 */
record RemoteValidation(List<ReportedError> errors, @Nullable DeployReport deploy) {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final JsonMapper JSON = JsonMapper.shared();

  static RemoteValidation ask(String serviceUrl, String adminToken, String yaml)
      throws InterruptedException {
    try (var http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      return read(http.send(request(serviceUrl, adminToken, yaml), BodyHandlers.ofString()));
    } catch (IOException e) {
      throw new ConfigException("Cannot reach the service at %s (%s).".formatted(serviceUrl, e));
    }
  }

  private static HttpRequest request(String serviceUrl, String adminToken, String yaml) {
    if (!serviceUrl.matches("https?://\\S+")) {
      throw new ConfigException("--against must be a URL such as http://localhost:8080.");
    }
    if (!adminToken.matches("\\p{Graph}+")) {
      throw new ConfigException(
          "Give one of the service's api.tokens in --token or PS_ADMIN_TOKEN.");
    }
    return HttpRequest.newBuilder(
            URI.create(serviceUrl.replaceFirst("/+$", "") + "/api/admin/v1/validate"))
        .timeout(TIMEOUT)
        .header("Authorization", "Bearer " + adminToken)
        .header("Content-Type", "application/json")
        .POST(BodyPublishers.ofString(JSON.writeValueAsString(Map.of("sync_rules", yaml))))
        .build();
  }

  private static RemoteValidation read(HttpResponse<String> response) {
    String refusal = "%s answered with status %d.".formatted(response.uri(), response.statusCode());
    try {
      JsonNode body = JSON.readTree(response.body());
      if (response.statusCode() == 200 && body.at("/data/errors").isArray()) {
        return JSON.treeToValue(body.path("data"), RemoteValidation.class);
      }
      for (String part : List.of("description", "details")) {
        refusal = (refusal + "\n" + body.path("error").path(part).asString("")).strip();
      }
    } catch (JacksonException _) {
      refusal += " Is it a Sluice service?";
    }
    throw new ConfigException(refusal);
  }
}

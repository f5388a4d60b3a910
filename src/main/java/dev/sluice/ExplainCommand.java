package dev.sluice;

import dev.sluice.admin.Inspection;
import dev.sluice.config.ConfigException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

@Command(
    name = "explain",
    description = "Shows what a running service gives a user, and why a row is or is not among it.")
final class ExplainCommand implements Callable<Integer> {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "TABLE",
      description = "The row's table, as name or schema.name.")
  private @Nullable String table;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "KEY",
      description = "The row's key; a JSON object if it has several columns.")
  private @Nullable String key;

  @Option(names = "--user", required = true, paramLabel = "USER", description = "The user's id.")
  private String user = "";

  @Option(names = "--claims", paramLabel = "JSON", description = "An object of further claims.")
  private String claims = "{}";

  @Option(names = "--parameters", paramLabel = "JSON", description = "The connection's parameters.")
  private String parameters = "{}";

  @Option(
      names = "--subscribe",
      paramLabel = "STREAM[=JSON]",
      description = "A subscription, with its parameters. May be repeated.")
  private List<String> subscriptions = new ArrayList<>();

  @Option(
      names = "--against",
      paramLabel = "URL",
      description = "The service (default: ${DEFAULT-VALUE}).")
  private String serviceUrl = "http://localhost:8080";

  @Mixin private AdminClient admin = new AdminClient();

  @Override
  public Integer call() throws InterruptedException {
    if (table != null && key == null) {
      throw new ConfigException("Give the row's key after its table.");
    }
    ObjectNode body =
        JsonMapper.shared()
            .createObjectNode()
            .put("user_id", user)
            .put("table", table)
            .put("key", key);
    body.set("claims", JsonOption.object("--claims", claims));
    body.set("parameters", JsonOption.object("--parameters", parameters));
    for (String subscription : subscriptions) {
      String[] parts = subscription.split("=", 2);
      body.withArray("/streams/subscriptions")
          .addObject()
          .put("stream", parts[0])
          .set(
              "parameters",
              JsonOption.object("--subscribe's parameters", parts.length == 1 ? "{}" : parts[1]));
    }
    System.out.print(
        InspectionText.of(admin.post(serviceUrl, "/api/admin/v1/inspect", body, Inspection.class)));
    return 0;
  }
}

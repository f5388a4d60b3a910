package dev.sluice.packaging;

import static java.util.Objects.requireNonNull;

import dev.sluice.config.ConfigText;
import dev.sluice.config.ServiceConfig;
import dev.sluice.packaging.Chart.Release;
import dev.sluice.testing.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Does for a rendered pod what a node would, with a folder in place of its root file system. */
final class Pod {
  private final JsonNode container;
  private final Path root;
  private final Map<String, String> environment = new HashMap<>();

  Pod(Release release, JsonNode template, Map<String, Map<String, String>> secrets, Path folder)
      throws IOException {
    container = template.at("/spec/containers/0");
    root = Files.createTempDirectory(folder, "pod");
    for (JsonNode source : container.path("envFrom")) {
      environment.putAll(secrets.get(source.at("/secretRef/name").asString()));
    }
    for (JsonNode variable : container.path("env")) {
      JsonNode key = variable.at("/valueFrom/secretKeyRef");
      environment.put(
          variable.get("name").asString(),
          key.isMissingNode()
              ? variable.get("value").asString()
              : requireNonNull(
                  secrets.get(key.get("name").asString()).get(key.get("key").asString())));
    }
    for (JsonNode mount : container.get("volumeMounts")) {
      Path target = Files.createDirectories(Path.of(root + mount.get("mountPath").asString()));
      JsonNode volume = named(template.at("/spec/volumes"), mount.get("name").asString());
      if (volume.has("configMap")) {
        JsonNode files = release.named("ConfigMap", volume.at("/configMap/name").asString());
        for (var file : files.get("data").properties()) {
          Files.writeString(target.resolve(file.getKey()), file.getValue().asString());
        }
      }
    }
  }

  ServiceConfig config() {
    List<String> arguments = arguments();
    Path file = Path.of(arguments.get(arguments.indexOf("-c") + 1));
    return ServiceConfig.read(ConfigText.ofFile(file), null, environment);
  }

  /** Runs the Dockerfile's entry point on the packaged jar. */
  Program start() throws IOException {
    Path app = Files.createDirectory(root.resolve("app"));
    for (String file : List.of("target/sluice.jar", "bin/jvm.options")) {
      Path original = Path.of(file);
      Files.copy(original, app.resolve(original.getFileName()));
    }
    var command = new ArrayList<String>();
    entryPoint().forEach(word -> command.add(word.asString().replace("/app/", app + "/")));
    command.addAll(arguments());
    var process = new ProcessBuilder(command).directory(app.toFile());
    String java = Path.of(System.getProperty("java.home"), "bin").toString();
    process.environment().clear();
    process.environment().put("PATH", java + File.pathSeparator + System.getenv("PATH"));
    process.environment().putAll(environment);
    return new Program(process, root.resolve("log"));
  }

  String url(String portName) {
    return "http://127.0.0.1:" + named(container.get("ports"), portName).get("containerPort");
  }

  List<String> probeUrls() {
    return Stream.of("startupProbe", "livenessProbe", "readinessProbe")
        .map(probe -> container.get(probe).get("httpGet"))
        .map(get -> url(get.get("port").asString()) + get.get("path").asString())
        .toList();
  }

  private List<String> arguments() {
    return container
        .get("args")
        .valueStream()
        .map(JsonNode::asString)
        .map(word -> word.startsWith("/") ? root + word : word)
        .toList();
  }

  private static JsonNode entryPoint() throws IOException {
    String instruction = "ENTRYPOINT ";
    return Files.readAllLines(Path.of("Dockerfile")).stream()
        .filter(line -> line.startsWith(instruction))
        .map(line -> JsonMapper.shared().readTree(line.substring(instruction.length())))
        .findFirst()
        .orElseThrow();
  }

  private static JsonNode named(JsonNode list, String name) {
    return list.valueStream()
        .filter(each -> each.get("name").asString().equals(name))
        .findFirst()
        .orElseThrow();
  }
}

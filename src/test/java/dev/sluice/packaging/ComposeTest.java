package dev.sluice.packaging;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.config.ConfigText;
import dev.sluice.config.ServiceConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

class ComposeTest {
  private static final Path EXAMPLE = Path.of("examples/compose");

  @Test
  void theServiceFindsItsFilesAndVariables(@TempDir Path root) throws IOException {
    JsonNode service =
        YAMLMapper.shared().readTree(EXAMPLE.resolve("compose.yaml")).at("/services/sluice");
    for (JsonNode volume : service.get("volumes")) {
      String[] paths = volume.asString().split(":", 3);
      Path target = Path.of(root + paths[1]);
      Files.createDirectories(target.getParent());
      Files.copy(EXAMPLE.resolve(paths[0]), target);
    }
    Map<String, String> environment =
        service.get("environment").propertyNames().stream()
            .collect(toMap(name -> name, _ -> "0123456789abcdef".repeat(4)));
    Path file = Path.of(root + service.at("/command/2").asString());

    ServiceConfig config = ServiceConfig.read(ConfigText.ofFile(file), null, environment);

    assertThat(config.warnings()).isEmpty();
    assertThat(service.at("/ports/0").asString()).endsWith(":" + config.port());
  }
}

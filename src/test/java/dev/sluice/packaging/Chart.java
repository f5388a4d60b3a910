package dev.sluice.packaging;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Program;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Runs real Helm on the chart, and keeps its output in a folder. */
record Chart(Path folder) {
  /** Exported by bin/test. */
  private static final String HELM = requireNonNullElse(System.getenv("HELM"), "helm");

  /** What Helm would send to a cluster. */
  record Release(List<JsonNode> resources) {
    List<JsonNode> all(String kind) {
      return resources.stream().filter(each -> each.path("kind").asString().equals(kind)).toList();
    }

    JsonNode one(String kind) {
      assertThat(all(kind)).as(kind).hasSize(1);
      return all(kind).getFirst();
    }

    JsonNode named(String kind, String name) {
      return all(kind).stream()
          .filter(each -> each.at("/metadata/name").asString().equals(name))
          .findFirst()
          .orElseThrow(() -> new AssertionError("There is no " + kind + " named " + name));
    }

    List<JsonNode> pods() {
      return all("Deployment").stream().map(each -> each.at("/spec/template")).toList();
    }
  }

  static String example(String name) {
    return "--values=helm/ci/" + name + "-values.yaml";
  }

  void lint(String... flags) {
    succeed(helm("lint --strict", flags));
  }

  Release render(String... flags) {
    String output = succeed(helm("template prod", flags));
    // Warnings may come first.
    String documents = output.substring(output.indexOf("---"));
    return new Release(
        YAMLMapper.shared().readerFor(JsonNode.class).<JsonNode>readValues(documents).readAll());
  }

  String refusal(String... flags) {
    Program helm = helm("template prod", flags);
    assertThat(helm.awaitExit()).as("Helm's exit code").isNotZero();
    return helm.output();
  }

  private static String succeed(Program helm) {
    assertThat(helm.awaitExit()).as(helm::output).isZero();
    return helm.output();
  }

  private Program helm(String command, String... flags) {
    var line = new ArrayList<>(List.of(HELM));
    line.addAll(List.of(command.split(" ")));
    line.add("helm");
    line.addAll(List.of(flags));
    return new Program(new ProcessBuilder(line), folder.resolve(UUID.randomUUID() + ".out"));
  }
}

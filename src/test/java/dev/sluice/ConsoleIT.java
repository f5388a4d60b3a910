package dev.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.OpenApi;
import dev.sluice.testing.Program;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console of the packaged jar, in Chromium. */
class ConsoleIT {
  private static final Path CHECK = Path.of("src/test/console-check").toAbsolutePath();
  private static final String MARKUP = "<img src=x>";
  private static final String TABLES =
      """
      CREATE TABLE todos (id int PRIMARY KEY, owner_id text, title text, "<img src=x>" text);
      CREATE TABLE "<img src=x>" (id int PRIMARY KEY);
      INSERT INTO todos VALUES (1, '<img src=x>', '<img src=x>', ''), (2, 'bob', 'jam', '');
      CREATE PUBLICATION powersync FOR TABLE todos;
      """;

  @AutoClose private final TestDatabase source = TestPostgres.shared().newDatabase();
  @AutoClose private final TestDatabase storage = TestPostgres.shared().newDatabase();

  @Test
  void passesEveryFlow(@TempDir Path folder) {
    assertThat(CHECK.resolve("node_modules")).as("the packages that bin/test installs").exists();
    source.execute(TABLES);
    try (var sluice =
        SluiceProcess.configure(source.uri(), storage.uri(), "shapes: { secret: for-shapes }")
            .start()) {
      var node =
          new ProcessBuilder("node", "--test-reporter=tap", "console.test.js")
              .directory(CHECK.toFile());
      node.environment()
          .putAll(
              Map.of(
                  "CHECK_SERVICE_URL",
                  sluice.url(),
                  "CHECK_ADMIN_TOKEN",
                  SluiceProcess.ADMIN_TOKEN,
                  "CHECK_SHAPE_SECRET",
                  "for-shapes",
                  "CHECK_CLIENT_TOKEN",
                  sluice.token(MARKUP)));
      try (var check = new Program(node, folder.resolve("report.tap"))) {
        check.awaitExit();
        assertThat(check.output().lines())
            .withFailMessage(() -> check.output() + "\nThe service's log:\n" + sluice.log())
            .contains("# pass 11", "# fail 0", "# cancelled 0");
      }
      OpenApi.checked("/api/admin/v1/shapes", sluice.get("/api/admin/v1/shapes"));
      assertThat(sluice.get("/console/nothing.js").json().at("/error/code").asString())
          .isEqualTo("PSYNC_S2002");
    }
  }

  @Test
  void withoutAnAdminTokenThereIsNoConsole() throws IOException {
    try (var sluice = SluiceProcess.configure(source.uri(), storage.uri(), "")) {
      Path file = sluice.folder().resolve("service.yaml");
      Files.writeString(file, Files.readString(file).replace(SluiceProcess.ADMIN_TOKEN, ""));
      sluice.start();

      assertThat(List.of("/console", "/console/", "/console/index.html", "/console/app.js"))
          .allMatch(path -> sluice.get(path).status() == 404);
      assertThat(sluice.get("/schemas/sync-config.json").json().has("$schema")).isTrue();
    }
  }
}

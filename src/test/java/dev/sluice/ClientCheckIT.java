package dev.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Program;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.StoreKind;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The official Node SDK syncs from the packaged jar. */
class ClientCheckIT {
  static final Path CHECK = Path.of("src/test/client-check").toAbsolutePath();

  @ParameterizedTest
  @CsvSource({
    "POSTGRES, client.test.js, 32",
    "POSTGRES, write-checkpoints.test.js, 6",
    "MONGODB, client.test.js, 32"
  })
  void passesEveryScenarioOverBothTransports(
      StoreKind kind, String file, int scenarios, @TempDir Path folder) {
    try (var source = TestPostgres.shared().newDatabase();
        var store = kind.newStorage();
        var sluice = SluiceProcess.start(source.uri(), store.uri())) {
      ProcessBuilder node = node(file, sluice, source);
      node.environment()
          .putAll(
              Map.of(
                  "CHECK_ADMIN_TOKEN",
                  SluiceProcess.ADMIN_TOKEN,
                  "CHECK_JWT_SECRET",
                  SluiceProcess.JWT_SECRET,
                  "CHECK_JWT_KID",
                  SluiceProcess.KEY_ID,
                  "CHECK_JWT_AUDIENCE",
                  SluiceProcess.AUDIENCE));
      try (var check = new Program(node, folder.resolve("report.tap"))) {
        assertPasses(check, scenarios, sluice);
      }
    }
  }

  static void assertPasses(Program check, int scenarios, SluiceProcess sluice) {
    int exitCode = check.awaitExit();
    assertThat(check.output().lines())
        .withFailMessage(() -> check.output() + "\nThe service's log:\n" + sluice.log())
        .contains("# pass " + scenarios, "# skipped 0", "# fail 0", "# cancelled 0");
    assertThat(exitCode).isZero();
  }

  /** The SDK needs a newer Node.js than many systems have. */
  static String node() {
    Path own = CHECK.resolve("node_modules/.bin/node");
    return Files.exists(own) ? own.toString() : "node";
  }

  /** Runs one of the check's test files. */
  static ProcessBuilder node(String file, SluiceProcess sluice, TestDatabase source) {
    assertThat(CHECK.resolve("node_modules")).as("the packages that bin/test installs").exists();
    var builder =
        new ProcessBuilder(
            node(),
            "--disable-warning=ExperimentalWarning",
            "--test-reporter=tap",
            "--test-force-exit",
            file);
    builder.environment().put("CHECK_WAIT_MS", "120000");
    builder.environment().put("CHECK_SERVICE_URL", sluice.url());
    builder.environment().put("CHECK_SOURCE_URI", source.uri());
    return builder.directory(CHECK.toFile());
  }
}

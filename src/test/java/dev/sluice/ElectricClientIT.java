package dev.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Program;
import dev.sluice.testing.ShapeClient;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.StoreKind;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import dev.sluice.testing.TestStorage;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Electric's own client, and the libraries built on it, follow shapes of the packaged jar. */
@ParameterizedClass
@EnumSource(StoreKind.class)
class ElectricClientIT {
  private final TestDatabase source = TestPostgres.shared().newDatabase();
  private final TestStorage store;
  private final SluiceProcess sluice;
  @TempDir private Path folder;

  ElectricClientIT(StoreKind kind) {
    store = kind.newStorage();
    // In a small heap, a few megabytes of rows make several batches.
    sluice =
        SluiceProcess.configure(
            source.uri(),
            store.uri(),
            "shapes: { secret: " + ShapeClient.SECRET + " }",
            "-Xmx128m");
  }

  @BeforeEach
  void start() {
    source.execute("CREATE PUBLICATION powersync FOR ALL TABLES");
    sluice.start();
    assertThat(sluice.get("/v1/health").json().toString()).isEqualTo("{\"status\":\"active\"}");
  }

  @AfterEach
  void stop() {
    sluice.close();
    store.close();
    source.close();
  }

  @Test
  void followsWritesARestartAndATruncate() {
    try (Program check = run("shapes.test.js")) {
      SluiceProcess.eventually()
          .until(() -> check.output().contains("waiting for a restart") || !check.isAlive());
      sluice.kill();
      source.execute("UPDATE todos SET title = 'while down' WHERE id = 1");
      sluice.start();

      ClientCheckIT.assertPasses(check, 6, sluice);
    }
  }

  @Test
  void pgliteAndTanStackDbLoseNothingToWritesDuringASnapshot() {
    try (Program check = run("shape-stores.test.js")) {
      ClientCheckIT.assertPasses(check, 5, sluice);
    }
  }

  private Program run(String file) {
    ProcessBuilder node = ClientCheckIT.node(file, sluice, source);
    node.environment().put("CHECK_SHAPE_SECRET", ShapeClient.SECRET);
    return new Program(node, folder.resolve("report.tap"));
  }
}

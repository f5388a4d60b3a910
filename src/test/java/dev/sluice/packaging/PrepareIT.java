package dev.sluice.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Program;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrepareIT {
  private static final String JAVA_HOME = System.getProperty("java.home");

  @Test
  void theTrainingRunLeavesACacheThatTheJvmAccepts(@TempDir Path folder) {
    Path app = folder.resolve("app");
    var prepare = new ProcessBuilder("bin/prepare", "target/sluice.jar", app.toString());
    prepare.environment().put("JAVA_HOME", JAVA_HOME);
    var preparing = new Program(prepare, folder.resolve("prepare.log"));
    assertThat(preparing.awaitExit()).as(preparing::output).isZero();
    assertThat(app.resolve("training.log")).content().doesNotContain(" ERROR ");
    assertThat(app.resolve("sluice.aot")).as(preparing::output).exists();

    // With this mode the JVM stops, where it would otherwise go on without the cache.
    var version =
        new Program(
            new ProcessBuilder(
                JAVA_HOME + "/bin/java",
                "@bin/jvm.options",
                "-XX:AOTMode=on",
                "-XX:AOTCache=" + app.resolve("sluice.aot"),
                "-jar",
                app.resolve("sluice.jar").toString(),
                "--version"),
            folder.resolve("version.log"));
    assertThat(version.awaitExit()).as(version::output).isZero();
    assertThat(version.output()).startsWith("Sluice ");
  }
}

package dev.sluice.dev;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sluice.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class LocalClusterTest {
  private static final String PASSWORD = "p@ss word";

  @TempDir Path folder;
  private final int port = TestPostgres.freePort();

  @BeforeAll
  static void needsLocalPrograms() throws IOException {
    try {
      PostgresPrograms.find();
    } catch (IllegalStateException e) {
      assumeTrue(false, e.getMessage());
    }
  }

  @Test
  void keepsItsDataThroughWhatAKilledRunLeavesBehind() throws IOException {
    try (var cluster = start()) {
      assertThat(cluster.uri("app")).contains("p%40ss%20word");
      jdbc().sql("CREATE TABLE kept AS SELECT 7 AS n").update();
    }

    String data = folder.toRealPath().resolve("data").toString();
    var leftRunning =
        PostgresPrograms.find().run("pg_ctl", "start", "-w", "-D", data, "-l", data + "/old.log");
    assertThat(leftRunning.succeeded()).isTrue();
    try (var _ = start()) {
      assertThat(jdbc().sql("SELECT n FROM kept").query(Integer.class).single()).isEqualTo(7);
    }

    Files.writeString(Path.of(data, "postmaster.pid"), ProcessHandle.current().pid() + "\n");
    try (var _ = start()) {
      assertThat(jdbc().sql("SHOW wal_level").query(String.class).single()).isEqualTo("logical");
    }
  }

  @Test
  void tellsRootWhenPostgresCannotReachTheFolder() {
    assumeTrue("root".equals(System.getProperty("user.name")));
    assertThatThrownBy(() -> LocalCluster.start(folder.resolve("inner"), port, PASSWORD, Map.of()))
        .hasMessageContaining("the user postgres cannot reach");
  }

  private LocalCluster start() {
    return LocalCluster.start(folder, port, PASSWORD, Map.of("fsync", "off"));
  }

  private JdbcClient jdbc() {
    String url = "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    return JdbcClient.create(new DriverManagerDataSource(url, "postgres", PASSWORD));
  }
}

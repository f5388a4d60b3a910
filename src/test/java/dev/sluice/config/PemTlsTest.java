package dev.sluice.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.dev.LocalCluster;
import dev.sluice.source.postgres.PostgresSource;
import dev.sluice.store.postgres.PostgresStore;
import dev.sluice.testing.Program;
import dev.sluice.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.json.JsonMapper;

/** Against a real server, whose self-signed certificate names db.test. */
class PemTlsTest {
  @TempDir static Path folder;
  private static LocalCluster cluster;

  @BeforeAll
  static void startServer() throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    selfSign("db.test");
    selfSign("client");
    int port = TestPostgres.freePort();
    Path home = folder.resolve("postgres");
    LocalCluster.start(home, port, "secret", Map.of()).close();
    Files.setOwner(folder.resolve("db.test.key"), Files.getOwner(home));
    cluster =
        LocalCluster.start(
            home,
            port,
            "secret",
            Map.of(
                "ssl", "on",
                "ssl_cert_file", folder + "/db.test.crt",
                "ssl_key_file", folder + "/db.test.key",
                "ssl_ca_file", folder + "/client.crt"));
  }

  @AfterAll
  static void stopServer() {
    cluster.close();
  }

  @Test
  void refusesAServerThatTheJvmDoesNotTrust() {
    assertThatThrownBy(() -> session(Map.of())).hasStackTraceContaining("certification path");
  }

  @Test
  void refusesAServerOfAnotherAuthority() {
    assertThatThrownBy(() -> session(Map.of("sslmode", "verify-ca", "cacert", pem("client.crt"))))
        .hasStackTraceContaining("certification path");
  }

  @Test
  void verifiesTheHostName() throws IOException {
    String authority = pem("db.test.crt");

    assertThatThrownBy(() -> session(Map.of("cacert", authority)))
        .hasStackTraceContaining("could not be verified");
    assertThat(session(Map.of("cacert", authority, "tls_servername", "db.test")))
        .containsEntry("ssl", true);
  }

  @Test
  void presentsTheClientCertificate() throws IOException {
    var keys =
        Map.of(
            "sslmode", "verify-ca",
            "cacert", pem("db.test.crt"),
            "client_certificate", pem("client.crt"),
            "client_private_key", pem("client.key"));

    assertThat(session(keys)).containsEntry("client_dn", "/CN=client");
  }

  @Test
  void connectsOnlyOutsideTheRejectedRanges() throws IOException {
    var keys =
        new HashMap<String, Object>(Map.of("sslmode", "verify-ca", "cacert", pem("db.test.crt")));

    keys.put("reject_ip_ranges", List.of("10.0.0.0/8", "::/0"));
    assertThat(session(keys)).containsEntry("ssl", true);
    keys.put("reject_ip_ranges", List.of("local"));
    keys.put("hostname", "localhost");
    assertThatThrownBy(() -> session(keys)).hasStackTraceContaining("rejected IP range");
  }

  @Test
  void replicationAndTheStoreRunOverTls() throws IOException {
    ServiceConfig config =
        config(Map.of("cacert", pem("db.test.crt"), "tls_servername", "db.test"));
    var jdbc = JdbcClient.create(((PostgresServer) config.storage()).get());
    jdbc.sql("CREATE PUBLICATION powersync").update();
    try (var source = new PostgresSource(config.source().server(), 3);
        var _ = PostgresStore.open((PostgresServer) config.storage(), 1, true);
        var _ = source.stream("tls", source.createSlot("tls"))) {
      String sessions =
          """
          SELECT DISTINCT backend_type || ' ' || ssl
          FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE datname IS NOT NULL
          """;
      assertThat(jdbc.sql(sessions).query(String.class).list())
          .containsExactlyInAnyOrder("walsender true", "client backend true");
    }
  }

  private static Map<String, Object> session(Map<String, ?> keys) {
    return JdbcClient.create(((PostgresServer) config(keys).storage()).get())
        .sql("SELECT * FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
        .query()
        .singleRow();
  }

  private static ServiceConfig config(Map<String, ?> keys) {
    var connection = new HashMap<String, Object>(keys);
    connection.put("uri", cluster.uri("postgres"));
    var file =
        Map.of("storage", connection, "replication", Map.of("connections", List.of(connection)));
    var text = ConfigText.inline("test", JsonMapper.shared().writeValueAsString(file));
    return ServiceConfig.read(text, null, Map.of());
  }

  private static String pem(String name) throws IOException {
    return Files.readString(folder.resolve(name));
  }

  private static void selfSign(String name) {
    String script =
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=$0 -keyout $0.key -out $0.crt";
    var command = new ProcessBuilder("sh", "-c", script, name).directory(folder.toFile());
    var openssl = new Program(command, folder.resolve("openssl.log"));
    assertThat(openssl.awaitExit()).as(openssl::output).isZero();
  }
}

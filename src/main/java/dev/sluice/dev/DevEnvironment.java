package dev.sluice.dev;

import dev.sluice.auth.TokenSigner;
import dev.sluice.config.ConfigException;
import dev.sluice.config.ConfigText;
import dev.sluice.config.PostgresServer;
import dev.sluice.config.ServiceConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.json.JsonMapper;

/** What a development service runs on: its folder, its secrets and a private Postgres cluster. */
public final class DevEnvironment implements AutoCloseable {
  public static final String ADDRESS = "127.0.0.1";

  private static final String STORAGE_DATABASE = "postgres";
  private static final String SAMPLE_DATABASE = "app";

  private final @Nullable OwnSource ownSource;
  private final Path folder;
  private final DevState state;
  private final LocalCluster cluster;

  /**
   * Starts the cluster.
   *
   * @param sourceUri the user's database, or null for the sample app
   */
  public DevEnvironment(Path dataDir, @Nullable String sourceUri) {
    ownSource = sourceUri == null ? null : new OwnSource(sourceUri);
    folder =
        dataDir.toAbsolutePath().resolve(ownSource == null ? "sample" : ownSource.folderName());
    try {
      state = DevState.loadOrCreate(Files.createDirectories(folder));
      cluster =
          LocalCluster.start(
              folder.resolve("postgres"), state.freePostgresPort(), state.password(), Map.of());
    } catch (IOException e) {
      throw new ConfigException(
          "Data cannot be kept in %s (%s). Choose another --data-dir.".formatted(folder, e));
    }
  }

  /** Root's home is closed to the user that Postgres must run as, so root gets another folder. */
  public static Path defaultFolder() {
    if (PostgresPrograms.ROOT) {
      return Path.of("/var/lib/sluice-dev");
    }
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    String state = System.getenv().getOrDefault("XDG_STATE_HOME", "");
    return Path.of(state.isEmpty() ? home + "/.local/state" : state, "sluice-dev");
  }

  /** The service's configuration. Creates the sample app's database if it is the source. */
  public ServiceConfig prepare(int port, @Nullable ConfigText syncConfig) throws IOException {
    var source =
        new HashMap<>(ownSource == null ? connection(SAMPLE_DATABASE) : ownSource.connection());
    source.put("slot_name_prefix", state.slotPrefix());
    Map<String, Object> file =
        Map.of(
            "port",
            port,
            "replication",
            Map.of("connections", List.of(source)),
            "storage",
            connection(STORAGE_DATABASE),
            "client_auth",
            Map.of(
                "audience", List.of(DevState.AUDIENCE),
                "jwks", Map.of("keys", List.of(state.jwk()))),
            "healthcheck",
            Map.of("probes", Map.of("use_http", true)),
            "shapes",
            Map.of("secret", state.adminToken(), "allow_deletion", true),
            "api",
            Map.of("tokens", List.of(state.adminToken())));
    String json = JsonMapper.shared().writeValueAsString(file);
    var config =
        ServiceConfig.read(
            ConfigText.inline("The dev settings", json), syncConfig, System.getenv());
    if (ownSource == null) {
      createSample(new JdbcTemplate(((PostgresServer) config.storage()).get()), config);
    }
    return config;
  }

  private Map<String, String> connection(String database) {
    return Map.of("uri", cluster.uri(database), "sslmode", "disable");
  }

  /** Each step checks for itself, because a run may have been killed between the two. */
  private static void createSample(JdbcTemplate server, ServiceConfig config) throws IOException {
    if (server
        .queryForList("SELECT FROM pg_database WHERE datname = ?", SAMPLE_DATABASE)
        .isEmpty()) {
      server.execute("CREATE DATABASE " + SAMPLE_DATABASE);
    }
    var app = new JdbcTemplate(config.source().server().get());
    if (app.queryForList("SELECT FROM pg_stat_user_tables").isEmpty()) {
      app.execute(SampleApp.tablesAndRows());
    }
  }

  /** What to try next, as commands for a POSIX shell. */
  public String instructions(ServiceConfig config, String user) {
    String url = "http://" + ADDRESS + ":" + config.port();
    String token =
        TokenSigner.find(config.issuers(), null)
            .orElseThrow()
            .sign(user, Duration.ofDays(1), Map.of());
    return """
    Sluice is running at %s. Ctrl-C stops it.

    Open the console, signed in:

      %s/console#token=%s

    Stream the rows of %s (the token lasts a day):

      curl -sSN %s/sync/stream -H %s -H 'Content-Type: application/json' -d '{}'

    %s
    Data is kept in %s. The admin token and the signing secret are in %s there.
    """
        .formatted(
            url,
            url,
            state.adminToken(),
            user,
            url,
            quoted("Authorization: Bearer " + token),
            ownSource == null ? howToUseSample(url) : howToDropSlot(ownSource),
            folder,
            DevState.FILE);
  }

  private String howToUseSample(String url) {
    return """
    Change one from another terminal, and watch it arrive:

      %s %s -c %s

    Or read a table as a shape:

      curl -sS '%s/v1/shape?table=todos&offset=-1&secret=%s'
    """
        .formatted(
            quoted(cluster.program("psql").toString()),
            quoted(cluster.uri(SAMPLE_DATABASE)),
            quoted(SampleApp.CHANGE_ROW),
            url,
            state.adminToken());
  }

  private String howToDropSlot(OwnSource source) {
    return """
    Sluice keeps a replication slot in %s, which holds back WAL
    while Sluice is stopped. When you are done, stop Sluice and run this there:

      SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE starts_with(slot_name, '%s');
    """
        .formatted(source, state.slotPrefix());
  }

  private static String quoted(String word) {
    return word.matches("[\\w/.:@-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  @Override
  public void close() {
    cluster.close();
  }
}

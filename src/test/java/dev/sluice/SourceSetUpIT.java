package dev.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A source that is set up wrong is reported with the SQL that mends it, and then picked up. */
class SourceSetUpIT {
  private static final String SYNC_CONFIG =
      """
      config: { edition: 3 }
      streams:
        all:
          auto_subscribe: true
          queries: [SELECT * FROM notes, SELECT * FROM unpublished, SELECT * FROM guarded]
      """;

  @Test
  void oneProcessFollowsEachRepair() {
    try (var server = TestPostgres.startOwn(Map.of("wal_level", "replica"));
        var store = TestPostgres.shared().newDatabase()) {
      TestDatabase source = server.newDatabase();
      source.execute(
          """
          CREATE TABLE notes (id text PRIMARY KEY);
          CREATE TABLE unpublished (id text PRIMARY KEY);
          CREATE TABLE guarded (id text PRIMARY KEY);
          INSERT INTO notes VALUES ('plain row');
          INSERT INTO unpublished VALUES ('unpublished row');
          INSERT INTO guarded VALUES ('guarded row');
          ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
          CREATE ROLE reader LOGIN PASSWORD 'secret';
          GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader;
          """);
      String asReader = source.uri().replaceFirst("//.*@", "//reader:secret@");
      try (var sluice = SluiceProcess.start(asReader, store.uri())) {
        String version = sluice.deploy(SYNC_CONFIG);

        awaitAdvice(sluice, "ALTER SYSTEM SET wal_level");
        server.restart(Map.of());

        awaitAdvice(sluice, "ALTER ROLE \\S*reader\\S* (WITH )?REPLICATION");
        source.execute("ALTER ROLE reader REPLICATION");

        awaitAdvice(sluice, "CREATE PUBLICATION \\S*powersync");
        source.execute("CREATE PUBLICATION powersync FOR TABLE notes, guarded");

        awaitAdvice(sluice, "ALTER ROLE \\S*reader\\S* (WITH )?BYPASSRLS");
        source.execute("ALTER ROLE reader BYPASSRLS");

        awaitAdvice(sluice, "ALTER PUBLICATION \\S*powersync\\S* ADD TABLE \\S*unpublished");
        source.execute("ALTER PUBLICATION powersync ADD TABLE unpublished");

        sluice.awaitActive(version);
        SluiceProcess.eventually()
            .untilAsserted(() -> {
              try (var stream = sluice.curlStream("ann")) {
                stream.awaitOutput("checkpoint_complete");
                assertThat(stream.output()).contains("plain row", "unpublished row", "guarded row");
              }
              assertThat(sluice.get("/actuator/health").status()).isEqualTo(200);
              assertThat(diagnostics(sluice)).doesNotContain("ALTER");
            });
      }
    }
  }

  private static String diagnostics(SluiceProcess sluice) {
    return sluice.post("/api/admin/v1/diagnostics", Map.of()).body();
  }

  private static void awaitAdvice(SluiceProcess sluice, String statement) {
    SluiceProcess.eventually()
        .untilAsserted(() -> {
          assertThat(sluice.log()).containsPattern(statement);
          assertThat(diagnostics(sluice)).containsPattern(statement);
        });
  }
}

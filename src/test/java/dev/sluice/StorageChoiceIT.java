package dev.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Program;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.StoreKind;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import dev.sluice.testing.TestStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What differs for a whole process between one store and the other. */
class StorageChoiceIT {
  private static final String NOTES =
      """
      config: { edition: 3 }
      streams:
        notes: { auto_subscribe: true, query: SELECT * FROM notes }
      """;

  @AutoClose private final TestDatabase source = TestPostgres.shared().newDatabase();

  StorageChoiceIT() {
    source.execute(
        "CREATE TABLE notes (id text PRIMARY KEY); CREATE PUBLICATION powersync FOR ALL TABLES");
  }

  @Test
  void postgresStorageLoadsNothingOfMongoDb() throws IOException {
    try (TestStorage storage = StoreKind.POSTGRES.newStorage();
        var sluice =
            SluiceProcess.start(source.uri(), storage.uri(), "-Xlog:class+load:file=classes")) {
      sluice.awaitActive(sluice.deploy(NOTES));

      assertThat(Files.readAllLines(sluice.folder().resolve("classes")))
          .map(line -> line.replaceFirst("^.*?] (\\S+) .*", "$1"))
          .contains("dev.sluice.store.postgres.PostgresStore")
          .filteredOn(name ->
              name.matches(
                  "(com.mongodb|org.springframework.data.mongodb|dev.sluice.store.mongo)\\..*"))
          .isEmpty();
    }
  }

  @Test
  void aStandbyReplacesAPausedLeaderOnMongoDbAndTeardownLeavesNothing() {
    try (TestStorage storage = StoreKind.MONGODB.newStorage();
        var leader = SluiceProcess.start(source.uri(), storage.uri())) {
      leader.awaitActive(leader.deploy(NOTES));
      try (var standby = SluiceProcess.start(source.uri(), storage.uri());
          Program stream = standby.curlStream("ann")) {
        source.execute("INSERT INTO notes VALUES ('by the leader')");
        stream.awaitOutput("by the leader");

        leader.signal("STOP");
        source.execute("INSERT INTO notes VALUES ('by the standby')");

        stream.awaitOutput("by the standby");
        leader.kill();
        standby.signal("TERM");
        standby.awaitExit();
      }

      var command = SluiceProcess.command(List.of(), "teardown", "TEARDOWN", "-c", "service.yaml");
      var teardown =
          new Program(
              new ProcessBuilder(command).directory(leader.folder().toFile()),
              leader.folder().resolve("teardown.log"));
      assertThat(teardown.awaitExit()).as(teardown::output).isZero();
      assertThat(teardown.output()).contains("Dropped the slot", "Deleted Sluice's data");
      assertThat(storage.count("chunks") + storage.count("state")).isZero();
    }
  }
}

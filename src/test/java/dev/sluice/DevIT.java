package dev.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Program;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs development mode, and then the commands that it prints, as printed. */
class DevIT {
  @TempDir Path folder;
  private Path data;
  private final int port = TestPostgres.freePort();

  @BeforeEach
  void letPostgresIn() throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    data = folder.resolve("my data");
  }

  @Test
  void sampleAppStreamsAChangeAndKeepsItOverARestart() throws IOException {
    String curl;
    try (Program dev = dev();
        Program stream = shell(printed(dev, "curl "))) {
      curl = printed(dev, "curl ");
      stream.awaitOutput("checkpoint_complete");
      assertThat(stream.output())
          .contains("Buy tea", "Groceries")
          .doesNotContain("tulips", "\"done\":1");

      shell(printed(dev, "/v1/shape")).awaitOutput("tulips");
      try (Program app = exampleApp(curl.replaceFirst(".*Bearer ([^']+).*", "$1"))) {
        app.awaitOutput("[ ] Groceries: Buy tea");
        assertThat(shell(printed(dev, "psql ")).awaitExit()).isZero();
        stream.awaitOutput("\"done\":1");
        app.awaitOutput("[x] Groceries: Buy tea");
      }
      assertThat(Files.readString(data.resolve("sample/secrets.json")))
          .contains('"' + printed(dev, "/console#token=").replaceFirst(".*=", "") + '"');
    }
    assertThat(data.resolve("sample/postgres/data/postmaster.pid")).doesNotExist();
    assertThat(Files.getPosixFilePermissions(data.resolve("sample/secrets.json")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));

    try (Program _ = dev();
        Program withOldToken = shell(curl)) {
      withOldToken.awaitOutput("\"done\":1");
    }
  }

  @Test
  void ownDatabaseFollowsItsSyncConfigAndItsSlotCanBeDropped() throws IOException {
    Path syncConfig =
        Files.writeString(
            folder.resolve("sync.yaml"),
            """
            config: { edition: 3 }
            streams:
              mine: { auto_subscribe: true, query: SELECT * FROM notes WHERE id = auth.user_id() }
            """);
    try (var source = TestPostgres.shared().newDatabase()) {
      source.execute(
          """
          CREATE TABLE notes (id text PRIMARY KEY, body text);
          INSERT INTO notes VALUES ('o''neil', 'for them'), ('other', 'not for them');
          CREATE PUBLICATION powersync FOR ALL TABLES
          """);
      String uri = source.uri() + "?sslmode=disable";
      String dropSlot;
      try (Program dev =
              dev("--source", uri, "--sync-config", "" + syncConfig, "--user", "o'neil");
          Program stream = shell(printed(dev, "curl "))) {
        stream.awaitOutput("checkpoint_complete");
        assertThat(stream.output()).contains("for them").doesNotContain("not for them");
        assertThat(dev.output()).doesNotContain(source.dataSource().getPassword());

        String good = Files.readString(syncConfig);
        Files.writeString(syncConfig, good.replace("FROM", "FORM"));
        dev.awaitOutput("The last good sync config stays in use.");
        assertThat(dev.output()).contains("sync.yaml:3:", "^^^^");
        source.execute("UPDATE notes SET body = 'still live' WHERE id <> 'other'");
        stream.awaitOutput("still live");

        Path saved =
            Files.writeString(
                folder.resolve("saved"), good.replace("WHERE id = auth.user_id()", ""));
        Files.move(saved, syncConfig, StandardCopyOption.ATOMIC_MOVE);
        stream.awaitOutput("not for them");
        dropSlot = printed(dev, "pg_drop_replication_slot");
      }
      var slots =
          source.jdbc().sql("SELECT FROM pg_replication_slots WHERE database = current_database()");
      assertThat(slots.query().listOfRows()).hasSize(1);
      source.execute(dropSlot);
      assertThat(slots.query().listOfRows()).isEmpty();
    }
  }

  private Program dev(String... options) throws IOException {
    var command = SluiceProcess.command(List.of(), "dev", "--port=" + port, "--data-dir=" + data);
    command.addAll(List.of(options));
    Program dev = run(command);
    dev.awaitOutput("Data is kept in");
    return dev;
  }

  /** Runs the example on the SDK that the client check has installed. */
  private Program exampleApp(String token) throws IOException {
    Files.createSymbolicLink(
        folder.resolve("node_modules"), ClientCheckIT.CHECK.resolve("node_modules"));
    Files.copy(Path.of("examples/todo-app/app.js"), folder.resolve("app.mjs"));
    var node =
        new ProcessBuilder(ClientCheckIT.node(), "app.mjs", "http://127.0.0.1:" + port, token);
    return new Program(node.directory(folder.toFile()), folder.resolve("app.log"));
  }

  private static String printed(Program dev, String part) {
    return dev.output().lines().filter(line -> line.contains(part)).findFirst().orElseThrow();
  }

  private Program shell(String line) throws IOException {
    return run(List.of("sh", "-c", "exec " + line));
  }

  private Program run(List<String> command) throws IOException {
    return new Program(new ProcessBuilder(command), Files.createTempFile(folder, "output", null));
  }
}

package dev.sluice.dev;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.TestPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.FileSystemUtils;

/** A cluster of the machine's own Postgres, which a test copies, dumps and fails over. */
public final class TestCluster implements AutoCloseable {
  /** Of every role. */
  public static final String PASSWORD = "the-password-of-the-tests";

  private interface Step {
    void run() throws IOException;
  }

  private final Path folder;
  private int port = TestPostgres.freePort();
  private LocalCluster cluster;

  private TestCluster() {
    try {
      folder = Files.createTempDirectory("sluice-cluster");
      PostgresPrograms.find().handOver(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  public static TestCluster start() {
    return new TestCluster().startOn(TestPostgres.freePort());
  }

  /** Also stops it first, if it runs. */
  public TestCluster startOn(int newPort) {
    stop();
    port = newPort;
    cluster = LocalCluster.start(folder, port, PASSWORD, Map.of("fsync", "off"));
    return this;
  }

  /** A running copy of its files, replication slots included. This one is restarted for that. */
  public TestCluster copy() {
    var copy = new TestCluster();
    stop();
    unchecked(() -> {
      Process cp = new ProcessBuilder("cp", "-a", data(), copy.data()).start();
      assertThat(cp.onExit().join().exitValue()).isZero();
    });
    startOn(port);
    return copy.startOn(copy.port);
  }

  /** A running asynchronous standby. */
  public TestCluster standby() {
    var standby = new TestCluster();
    run(
        "pg_basebackup",
        "-d",
        uri("postgres", "postgres"),
        "-D",
        standby.data(),
        "-R",
        "-c",
        "fast",
        "--no-sync");
    return standby.startOn(standby.port);
  }

  /** Stops this server, and promotes the standby on its port. */
  public void failOverTo(TestCluster standby) {
    stop();
    standby.startOn(port).jdbc("postgres").execute("SELECT pg_promote()");
  }

  /** Dumps the schema sluice as the manual says, and returns the action that restores it. */
  public Runnable dump(String role, String database) {
    String file = folder.resolve("sluice.dump").toString();
    run("pg_dump", "--schema=sluice", "--format=custom", "--file", file, uri(role, database));
    return () ->
        run(
            "pg_restore",
            "--clean",
            "--if-exists",
            "--single-transaction",
            "--dbname",
            uri(role, database),
            file);
  }

  public String uri(String role, String database) {
    return "postgresql://%s:%s@127.0.0.1:%d/%s".formatted(role, PASSWORD, port, database);
  }

  public PGSimpleDataSource dataSource(String role, String database) {
    var source = new PGSimpleDataSource();
    source.setUrl("jdbc:postgresql://127.0.0.1:%d/%s".formatted(port, database));
    source.setUser(role);
    source.setPassword(PASSWORD);
    return source;
  }

  /** As the superuser. */
  public JdbcTemplate jdbc(String database) {
    return new JdbcTemplate(dataSource("postgres", database));
  }

  private String data() {
    return folder.resolve("data").toString();
  }

  private static void run(String program, String... arguments) {
    unchecked(() -> {
      var result = PostgresPrograms.find().run(program, arguments);
      assertThat(result.succeeded()).as(result.output()).isTrue();
    });
  }

  private static void unchecked(Step step) {
    try {
      step.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void stop() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Override
  public void close() {
    stop();
    FileSystemUtils.deleteRecursively(folder.toFile());
  }
}

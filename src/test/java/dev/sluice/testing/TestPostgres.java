package dev.sluice.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.testcontainers.DockerClientFactory;

/**
 * A Postgres server for tests: a container where Docker answers, and otherwise, or when PG_BIN is
 * set, the machine's own programs. It stops when the JVM exits, at the latest.
 */
public final class TestPostgres implements AutoCloseable {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "wal_level", "logical",
          "max_replication_slots", "64",
          "max_wal_senders", "64",
          "max_connections", "400",
          "fsync", "off",
          "timezone", "UTC");

  private static TestPostgres shared;

  private final int port = freePort();
  private final String password = UUID.randomUUID().toString();
  private final AtomicInteger databases = new AtomicInteger();
  private final PostgresServer server;
  private Map<String, String> settings;

  private TestPostgres(Map<String, String> settings) {
    boolean inDocker =
        System.getenv("PG_BIN") == null && DockerClientFactory.instance().isDockerAvailable();
    server = inDocker ? new ContainerServer(port, password) : new LocalServer(port, password);
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    restart(settings);
  }

  /** The server that tests share. They must neither restart nor close it. */
  public static synchronized TestPostgres shared() {
    if (shared == null) {
      shared = new TestPostgres(Map.of());
    }
    return shared;
  }

  public static TestPostgres startOwn(Map<String, String> settings) {
    return new TestPostgres(settings);
  }

  public TestDatabase newDatabase() {
    return newDatabase("");
  }

  /** With options of CREATE DATABASE. */
  public TestDatabase newDatabase(String options) {
    String name = "test_" + databases.incrementAndGet();
    admin().sql("CREATE DATABASE " + name + " " + options).update();
    return new TestDatabase(this, name);
  }

  /** Restarts on the same port and data, with these settings in place of those given before. */
  public synchronized void restart(Map<String, String> settings) {
    this.settings = settings;
    var all = new HashMap<>(DEFAULTS);
    all.putAll(settings);
    server.restart(all);
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> admin().sql("SELECT true").query(Boolean.class).single());
  }

  /** Restarts as if the 32-bit transaction ids had wrapped around this many times. */
  public synchronized void setTransactionEpoch(int epoch) {
    server.stopAndSetEpoch(epoch);
    restart(settings);
  }

  /** Restarts, and meanwhile copies the server's files, its replication slots included. */
  public synchronized void backUp() {
    server.stopAndBackUp();
    restart(settings);
  }

  /** Restarts from the files of the last {@link #backUp}. */
  public synchronized void restore() {
    server.stopAndRestore();
    restart(settings);
  }

  JdbcClient admin() {
    return JdbcClient.create(dataSource("postgres"));
  }

  String uri(String database) {
    return "postgresql://%s:%s@%s:%d/%s"
        .formatted(PostgresServer.USER, password, server.host(), port, database);
  }

  PGSimpleDataSource dataSource(String database) {
    var source = new PGSimpleDataSource();
    source.setServerNames(new String[] {server.host()});
    source.setPortNumbers(new int[] {port});
    source.setDatabaseName(database);
    source.setUser(PostgresServer.USER);
    source.setPassword(password);
    return source;
  }

  /** A loopback port on which nothing listens at the moment. */
  public static int freePort() {
    try (var socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized void close() {
    server.close();
  }
}

package dev.sluice.testing;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.bson.Document;
import org.springframework.util.FileSystemUtils;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.mongodb.MongoDBContainer;

/**
 * A MongoDB server for tests: the program that MONGOD names, else a container where Docker answers,
 * else the mongod on the PATH. It stops when the JVM exits, at the latest.
 */
public final class TestMongo implements AutoCloseable {
  private static final String REPLICA_SET = "docker-rs"; // the name that Testcontainers expects

  private static final int MAX_RECORDS_TO_DELETE = 2_000;
  private static TestMongo shared;

  private final AtomicInteger databases = new AtomicInteger();
  private final Queue<MongoDatabase> emptied = new ConcurrentLinkedQueue<>();
  private final String address;
  private final Runnable stop;
  private final MongoClient client;

  private TestMongo(boolean replicaSet) {
    List<String> options = new ArrayList<>(List.of("--setParameter", "enableTestCommands=1"));
    if (replicaSet) {
      options.addAll(List.of("--replSet", REPLICA_SET, "--oplogSize", "512"));
    }
    String program = System.getenv("MONGOD");
    if (program == null && DockerClientFactory.instance().isDockerAvailable()) {
      var container = new MongoDBContainer("mongo:8.0");
      (replicaSet ? container.withReplicaSet() : container)
          .withCommand(options.toArray(String[]::new))
          .start();
      address = container.getHost() + ":" + container.getFirstMappedPort();
      stop = container::stop;
      client = MongoClients.create(uri("admin"));
    } else {
      int port = TestPostgres.freePort();
      address = "127.0.0.1:" + port;
      stop = startLocal(program == null ? "mongod" : program, port, options);
      client = MongoClients.create(uri("admin"));
      if (replicaSet) {
        initiate();
      }
    }
    Runtime.getRuntime().addShutdownHook(new Thread(stop));
  }

  /** A replica set of one member, which tests share and must not close. */
  public static synchronized TestMongo shared() {
    if (shared == null) {
      shared = new TestMongo(true);
    }
    return shared;
  }

  public static TestMongo startStandalone() {
    return new TestMongo(false);
  }

  private static Runnable startLocal(String program, int port, List<String> options) {
    Path folder;
    try {
      folder = Files.createTempDirectory("sluice-mongodb");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<String> command = new ArrayList<>(List.of(program, "--dbpath", folder.toString()));
    command.addAll(List.of("--bind_ip", "127.0.0.1", "--port", Integer.toString(port)));
    command.addAll(List.of("--nounixsocket", "--wiredTigerCacheSizeGB", "1"));
    command.addAll(List.of("--setParameter", "diagnosticDataCollectionEnabled=false"));
    command.addAll(options);
    var server = new Program(new ProcessBuilder(command), folder.resolve("output.log"));
    server.awaitOutput("Waiting for connections");
    return () -> {
      server.kill();
      FileSystemUtils.deleteRecursively(folder.toFile());
    };
  }

  private void initiate() {
    var member = new Document("_id", 0).append("host", address);
    admin(
        new Document(
            "replSetInitiate",
            new Document("_id", REPLICA_SET).append("members", List.of(member))));
    SluiceProcess.eventually()
        .until(() -> admin(new Document("hello", 1)).getBoolean("isWritablePrimary"));
  }

  /** A database without records. */
  public MongoDatabase newDatabase() {
    MongoDatabase used = emptied.poll();
    return used != null ? used : client.getDatabase("test_" + databases.incrementAndGet());
  }

  /**
   * Keeps the collections for the next test, because creating them takes longer than most tests.
   */
  public void giveBack(MongoDatabase database) {
    if (database.getCollection("sluice_row_states").estimatedDocumentCount()
        > MAX_RECORDS_TO_DELETE) {
      database.drop();
      return;
    }
    for (String name : database.listCollectionNames()) {
      if (name.startsWith("sluice_")) {
        database.getCollection(name).deleteMany(new Document());
      } else {
        database.getCollection(name).drop();
      }
    }
    emptied.add(database);
  }

  public String uri(String database) {
    return "mongodb://" + address + "/" + database + "?directConnection=true";
  }

  public MongoClientSettings.Builder settings() {
    return MongoClientSettings.builder().applyConnectionString(new ConnectionString(uri("admin")));
  }

  void inTransaction(Consumer<ClientSession> work) {
    try (ClientSession session = client.startSession()) {
      session.withTransaction(() -> {
        work.accept(session);
        return true;
      });
    }
  }

  public Document admin(Document command) {
    return client.getDatabase("admin").runCommand(command);
  }

  @Override
  public void close() {
    client.close();
    stop.run();
  }
}

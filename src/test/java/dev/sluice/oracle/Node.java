package dev.sluice.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.FaultProxy;
import dev.sluice.testing.Program;
import dev.sluice.testing.ShapeClient;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.TestPostgres;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** One Sluice process, with a proxy on each of its sides. */
final class Node implements AutoCloseable {
  /** A fault holds the lock of what it strikes, so that two do not undo each other. */
  record Link(FaultProxy proxy, Lock lock) {
    Link(String uri) {
      this(new FaultProxy(uri), new ReentrantLock(true));
    }
  }

  private static final int KILLED = 128 + 9;
  private static final int TERMINATED = 128 + 15;
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  final Lock lock = new ReentrantLock(true);
  final SluiceProcess process;
  final Link source;
  final Link store;
  final Link clients;
  private final int metricsPort = TestPostgres.freePort();
  private volatile Program program;
  private volatile boolean isUp;

  Node(String sourceUri, String storeUri) {
    source = new Link(sourceUri);
    store = new Link(storeUri);
    String settings =
        """
        telemetry: { prometheus_port: %d }
        shapes: { secret: %s, allow_deletion: true }
        """
            .formatted(metricsPort, ShapeClient.SECRET);
    process =
        SluiceProcess.configure(source.proxy().uri(), store.proxy().uri(), settings, "-Xmx256m");
    clients = new Link(process.url());
  }

  /** Whether it says, and promptly, that it replicates. */
  boolean leads() throws InterruptedException {
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + metricsPort + "/metrics"))
            .timeout(Duration.ofMillis(500));
    try {
      return HTTP.send(request.build(), BodyHandlers.ofString())
          .body()
          .contains("\nsluice_replication_leader 1");
    } catch (IOException _) {
      return false;
    }
  }

  /**
   * Keeps the process running, as a supervisor would, until interrupted. It may end by itself only
   * while it starts, which it gives up if its store is away.
   */
  Void supervise() throws InterruptedException {
    while (true) {
      program = process.launch();
      while (program.isAlive()) {
        isUp = isUp || hasStarted();
        Thread.sleep(200);
      }
      if (isUp) {
        assertThat(program.awaitExit()).as("the exit code of Sluice").isIn(KILLED, TERMINATED);
      }
      isUp = false;
    }
  }

  /** Whether it has started. It may be frozen. */
  boolean isUp() {
    return isUp && program.isAlive();
  }

  /** Sends SIGKILL or SIGTERM, and waits for the end. */
  void end(String signal) {
    Program ending = program;
    ending.signal(signal);
    ending.awaitExit();
  }

  private boolean hasStarted() {
    try {
      return process.get("/probes/startup").status() == 200;
    } catch (CompletionException _) {
      return false;
    }
  }

  @Override
  public void close() {
    process.close();
    Stream.of(source, store, clients).forEach(link -> link.proxy().close());
  }
}

package dev.sluice;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.LoggerFactory;

/** The probes as files, for an orchestrator that looks at the working folder. */
final class ProbeFiles implements AutoCloseable {
  private static final Path FOLDER = Path.of(".probes");
  private static final Path STARTUP = FOLDER.resolve("startup");
  private static final Path READY = FOLDER.resolve("ready");
  private static final Path POLL = FOLDER.resolve("poll");
  private static final int POLL_SECONDS = 2;

  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().factory());
  private volatile boolean warned;

  /** Clears what a killed process has left. */
  ProbeFiles() {
    List.of(STARTUP, READY, POLL).forEach(this::delete);
  }

  void started() {
    List.of(POLL, STARTUP, READY).forEach(this::touch);
    var _ = timer.scheduleWithFixedDelay(() -> touch(POLL), POLL_SECONDS, POLL_SECONDS, SECONDS);
  }

  private void touch(Path file) {
    try {
      Files.createDirectories(FOLDER);
      Files.writeString(file, Instant.now().toString());
    } catch (IOException e) {
      warnOnce(e);
    }
  }

  private void delete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      warnOnce(e);
    }
  }

  /** The files are on by default, so a read-only folder must not stop the service. */
  private void warnOnce(IOException cause) {
    if (!warned) {
      warned = true;
      LoggerFactory.getLogger(ProbeFiles.class)
          .warn(
              "Cannot write probe files in {} ({}). To do without them, set"
                  + " healthcheck.probes.use_http to true.",
              FOLDER.toAbsolutePath(),
              cause.toString());
    }
  }

  @Override
  public void close() {
    timer.close();
    delete(READY);
  }
}

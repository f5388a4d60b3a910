package dev.sluice.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.dev.LocalCluster;
import dev.sluice.dev.StoppedCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.springframework.util.FileSystemUtils;

/** Postgres from the machine's own programs, in a temporary folder. */
final class LocalServer implements PostgresServer {
  private final int port;
  private final String password;
  private final Path folder;
  private LocalCluster cluster;

  LocalServer(int port, String password) {
    this.port = port;
    this.password = password;
    try {
      folder = Files.createTempDirectory("sluice-postgres");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String host() {
    return "127.0.0.1";
  }

  @Override
  public void restart(Map<String, String> settings) {
    stop();
    cluster = LocalCluster.start(folder, port, password, settings);
  }

  @Override
  public void stopAndSetEpoch(int epoch) {
    stop();
    StoppedCluster.setTransactionEpoch(folder, epoch);
  }

  @Override
  public void stopAndBackUp() {
    stopAndCopy("data", "backup");
  }

  @Override
  public void stopAndRestore() {
    stopAndCopy("backup", "data");
  }

  private void stopAndCopy(String from, String to) {
    stop();
    FileSystemUtils.deleteRecursively(folder.resolve(to).toFile());
    try {
      // Postgres insists on its files' owner and permissions.
      Process copy = new ProcessBuilder("cp", "-a", from, to).directory(folder.toFile()).start();
      assertThat(copy.onExit().join().exitValue()).isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void stop() {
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

package dev.sluice.testing;

import dev.sluice.dev.LocalCluster;
import java.util.List;
import java.util.Map;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.startupcheck.OneShotStartupCheckStrategy;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** Postgres in a Docker container. */
final class ContainerServer implements PostgresServer {
  private static final String DATA = "/var/lib/postgresql/data";

  private final PostgreSQLContainer container = new PostgreSQLContainer("postgres:15");

  ContainerServer(int port, String password) {
    container.withUsername(USER).withPassword(password).withCommand("postgres");
    // Docker would choose another port at each restart.
    container.setPortBindings(List.of(port + ":" + PostgreSQLContainer.POSTGRESQL_PORT));
    container.start();
  }

  @Override
  public String host() {
    return container.getHost();
  }

  @Override
  public void restart(Map<String, String> settings) {
    container.copyFileToContainer(
        Transferable.of(LocalCluster.configurationText(settings)), DATA + "/postgresql.auto.conf");
    container.getDockerClient().restartContainerCmd(container.getContainerId()).exec();
  }

  @Override
  public void stopAndSetEpoch(int epoch) {
    stopAndRun("gosu", USER, "pg_resetwal", "-e", Integer.toString(epoch), DATA);
  }

  @Override
  public void stopAndBackUp() {
    stopAndRun("sh", "-c", "cd " + DATA + " && rm -f .backup && tar cf .backup *");
  }

  @Override
  public void stopAndRestore() {
    stopAndRun("sh", "-c", "cd " + DATA + " && rm -rf ./* && tar xpf .backup");
  }

  private void stopAndRun(String... command) {
    container.getDockerClient().stopContainerCmd(container.getContainerId()).exec();
    try (var tool = new GenericContainer<>(container.getDockerImageName())) {
      tool.withVolumesFrom(container, BindMode.READ_WRITE)
          .withCommand(command)
          .withStartupCheckStrategy(new OneShotStartupCheckStrategy())
          .start();
    }
  }

  @Override
  public void close() {
    container.stop();
  }
}

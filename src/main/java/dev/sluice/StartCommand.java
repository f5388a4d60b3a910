package dev.sluice;

import dev.sluice.config.ConfigException;
import dev.sluice.config.ConfigOptions;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "start",
    description = "Runs the service, until SIGTERM or Ctrl-C. Exits with 150 if it cannot start.",
    exitCodeOnExecutionException = Failure.CANNOT_START)
final class StartCommand implements Callable<Integer> {
  @Mixin private ConfigOptions options = new ConfigOptions();

  @Option(
      names = {"-r", "--runner-type"},
      paramLabel = "ROLE",
      defaultValue = "${env:PS_RUNNER_TYPE}",
      description =
          "sync replicates, api serves clients and the admin API, and unified does both"
              + " (PS_RUNNER_TYPE; default: unified).")
  private String role = "";

  @Override
  public Integer call() throws InterruptedException {
    Service service = Service.start(options.read(System.getenv()), role(), null);
    Runtime.getRuntime().addShutdownHook(new Thread(service::close, "shutdown"));
    // Without a web server, no other thread would keep the process alive.
    new CountDownLatch(1).await();
    return 0;
  }

  private Role role() {
    return switch (role) {
      case "", "unified" -> Role.UNIFIED;
      case "api" -> Role.API;
      case "sync" -> Role.SYNC;
      default ->
          throw new ConfigException(
              "The runner type must be unified, api or sync, and not " + role + ".");
    };
  }
}

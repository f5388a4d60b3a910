package dev.sluice;

import dev.sluice.config.ConfigException;
import dev.sluice.config.ConfigOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "start", description = "Runs the service.")
final class StartCommand implements Runnable {
  private static final String UNIFIED = "unified";

  @Mixin private ConfigOptions options = new ConfigOptions();

  @Option(
      names = {"-r", "--runner-type"},
      defaultValue = "${env:PS_RUNNER_TYPE}",
      description = "Only unified, the default, is supported (PS_RUNNER_TYPE).")
  private String role = UNIFIED;

  @Override
  public void run() {
    if (!role.isEmpty() && !role.equals(UNIFIED)) {
      throw new ConfigException(
          "The runner type %s is not supported yet. Run every process as unified.".formatted(role));
    }
    Service service = Service.start(options.read(System.getenv()), null);
    Runtime.getRuntime().addShutdownHook(new Thread(service::close, "shutdown"));
  }
}

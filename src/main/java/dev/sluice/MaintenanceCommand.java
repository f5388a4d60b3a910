package dev.sluice;

import dev.sluice.config.ConfigOptions;
import dev.sluice.config.ServiceConfig;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that does one job on a service's databases, and exits. */
abstract class MaintenanceCommand implements Callable<Integer> {
  @Mixin private ConfigOptions options = new ConfigOptions();

  @Override
  public final Integer call() {
    ServiceConfig config = options.read(System.getenv());
    Logging.configure(config.logging());
    return run(config);
  }

  /** Returns the exit code. */
  abstract int run(ServiceConfig config);
}

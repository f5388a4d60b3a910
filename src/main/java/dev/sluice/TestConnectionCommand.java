package dev.sluice;

import dev.sluice.config.ServiceConfig;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.store.StoreUnavailableException;
import picocli.CommandLine.Command;

@Command(
    name = "test-connection",
    description = "Checks that storage and source can be reached and used. Changes nothing.")
final class TestConnectionCommand extends MaintenanceCommand {
  @Override
  int run(ServiceConfig config) {
    config.warnings().forEach(System.err::println);
    var store = Engine.storeSetUp(config);
    boolean storeWorks = passes("Storage " + config.storage(), () -> store.check(config.migrate()));
    try (Source source = Engine.source(config)) {
      return passes("Source " + config.source().server(), source::check) && storeWorks ? 0 : 1;
    }
  }

  private static boolean passes(String database, Runnable check) {
    try {
      check.run();
      System.out.println(database + " is ready.");
      return true;
    } catch (SourceException | StoreUnavailableException e) {
      System.err.print(database + " is not ready.\n" + String.valueOf(e.getMessage()).indent(2));
      return false;
    }
  }
}

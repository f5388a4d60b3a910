package dev.sluice;

import dev.sluice.config.ConfigException;
import dev.sluice.config.ServiceConfig;
import dev.sluice.replication.Replicator;
import dev.sluice.source.postgres.PostgresSource;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "teardown",
    description =
        "Drops the replication slot and deletes all stored data. The service must be stopped.")
final class TeardownCommand extends MaintenanceCommand {
  private static final String CONFIRMATION = "TEARDOWN";

  @Parameters(arity = "0..1", paramLabel = CONFIRMATION, description = "This word, to confirm.")
  private String confirmation = "";

  @Override
  int run(ServiceConfig config) {
    if (!confirmation.equals(CONFIRMATION)) {
      throw new ConfigException(
          "This deletes all of Sluice's data in %s. To confirm, run: sluice teardown %s"
              .formatted(config.storage(), CONFIRMATION));
    }
    // The slot goes first, because only the store knows its name.
    Optional<String> deleted = Engine.storeSetUp(config).delete(id -> dropSlot(config, id));
    System.out.println(outcome(config, deleted));
    return 0;
  }

  private static void dropSlot(ServiceConfig config, String installationId) {
    String slot = Replicator.slotName(config.source().slotPrefix(), installationId);
    try (PostgresSource source = Engine.source(config)) {
      System.out.printf(
          source.dropSlot(slot) ? "Dropped the slot %s in %s.%n" : "There is no slot %s in %s.%n",
          slot,
          config.source().server());
    }
  }

  static String outcome(ServiceConfig config, Optional<String> deleted) {
    return (deleted.isPresent() ? "Deleted Sluice's data in " : "Sluice has no data in ")
        + config.storage()
        + ".";
  }
}

package dev.sluice;

import dev.sluice.config.ServiceConfig;
import dev.sluice.replication.Replicator;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "migrate", description = "Upgrades or deletes the storage schema.")
final class MigrateCommand extends MaintenanceCommand {
  enum Direction {
    UP,
    DOWN
  }

  @Parameters(
      paramLabel = "up|down",
      description =
          "up creates or upgrades the schema. down deletes it with all its data, and leaves the"
              + " source alone; the service must be stopped.")
  private Direction direction = Direction.UP;

  @Override
  int run(ServiceConfig config) {
    var store = Engine.storeSetUp(config);
    if (direction == Direction.UP) {
      store.migrate();
      System.out.println("The schema in " + config.storage() + " is up to date.");
      return 0;
    }
    Optional<String> deleted = store.delete(_ -> {});
    System.out.println(TeardownCommand.outcome(config, deleted));
    deleted
        .map(id -> Replicator.slotName(config.source().slotPrefix(), id))
        .ifPresent(slot ->
            System.out.printf(
                "If the service ever ran, its replication slot still holds back WAL in %s."
                    + " Run this there:%n  SELECT pg_drop_replication_slot('%s');%n",
                config.source().server(), slot));
    return 0;
  }
}

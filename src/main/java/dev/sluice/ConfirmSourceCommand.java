package dev.sluice;

import dev.sluice.config.ServiceConfig;
import dev.sluice.replication.RecordedSource;
import dev.sluice.replication.Replicator;
import dev.sluice.source.Source;
import dev.sluice.store.Store;
import picocli.CommandLine.Command;

@Command(
    name = "confirm-source",
    description = {
      "Confirms that the configured source has taken the place of the one that filled the storage.",
      "Clients will get its rows, and processes with the former source stop."
    })
final class ConfirmSourceCommand extends MaintenanceCommand {
  @Override
  int run(ServiceConfig config) {
    try (Store store = Engine.openStore(config, config.migrate());
        Source source = Engine.source(config)) {
      source.check();
      String slot = Replicator.slotName(config.source().slotPrefix(), store.installationId());
      var formerly = RecordedSource.in(store).map(RecordedSource::address);
      RecordedSource.of(source, source.identify(slot)).saveIn(store);
      System.out.printf("The storage %s now follows %s.%n", config.storage(), source.address());
      formerly
          .filter(address -> !address.equals(source.address()))
          .ifPresent(address ->
              System.out.printf(
                  "If %s is another server and still runs, its replication slot holds back WAL."
                      + " Run this there:%n  SELECT pg_drop_replication_slot('%s');%n",
                  address, slot));
    }
    return 0;
  }
}

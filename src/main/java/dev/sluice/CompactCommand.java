package dev.sluice;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.config.ConfigException;
import dev.sluice.config.ServiceConfig;
import dev.sluice.replication.ManualCompaction;
import dev.sluice.store.LogStore;
import dev.sluice.store.Store;
import dev.sluice.store.StoreKey;
import dev.sluice.sync.BucketNames;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "compact",
    description = {
      "Compacts buckets now, and prunes old lookup entries.",
      "Safe beside a running service, which also does both by itself."
    })
final class CompactCommand extends MaintenanceCommand {
  @Option(
      names = {"-b", "--buckets"},
      paramLabel = "NAMES",
      description = "Only these buckets: full names as clients see them, separated by commas.")
  private List<String> buckets = new ArrayList<>();

  @Option(
      names = "--parameter-indexes",
      negatable = true,
      description = "Whether to prune lookup entries (default: unless -b is given).")
  private @Nullable Boolean pruneLookups;

  @Override
  int run(ServiceConfig config) {
    try (Store store = Engine.openStore(config, false)) {
      List<StoreKey> chosen =
          buckets.stream()
              .flatMap(names -> BucketNames.split(names).stream())
              .map(name -> find(store, name))
              .distinct()
              .toList();
      var compaction = new ManualCompaction(store);
      long count = chosen.size();
      if (buckets.isEmpty()) {
        count = compaction.compactAll();
      } else {
        compaction.compact(chosen);
      }
      System.out.println("Compacted " + count + (count == 1 ? " bucket." : " buckets."));
      if (requireNonNullElse(pruneLookups, buckets.isEmpty())) {
        compaction.pruneLookups();
        System.out.println("Pruned old lookup entries.");
      }
    }
    return 0;
  }

  private static StoreKey find(LogStore store, String name) {
    return BucketNames.parse(store.historyId(), name)
        .filter(key -> !store.headers(List.of(key), Long.MAX_VALUE).isEmpty())
        .orElseThrow(() ->
            new ConfigException(
                "No bucket %s is stored. Give its full name, as a checkpoint lists it."
                    .formatted(name)));
  }
}

package dev.sluice.replication;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.sluice.plan.RowProjection;
import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.SyncStream;
import dev.sluice.plan.TablePattern;
import dev.sluice.replication.TrackedTable.Stage;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.Source;
import dev.sluice.source.SourceTable;
import dev.sluice.store.LogStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * What deploying a plan would do, worked out by the code that would do it. Nothing is stored.
 *
 * @param downloadedAgain the streams of which clients would drop some buckets and get new ones
 * @param tables all that the plan reads, as far as they can be read
 */
public record DeployPreview(
    List<Item> kept,
    List<Item> added,
    List<Item> retired,
    List<String> downloadedAgain,
    List<TableRead> tables) {
  /**
   * A definition.
   *
   * @param kind "query", "lookup" or "event"
   * @param name its event's, or those of the streams that use it, with commas between; empty for a
   *     lookup
   */
  public record Item(String kind, String name, List<TablePattern> tables) {}

  /**
   * How a table is read.
   *
   * @param needed whether this deploy has to read it. If not, this is how a rebuild would.
   */
  public record TableRead(SourceTable table, ReadFilter filter, boolean needed) {}

  public static DeployPreview of(
      SyncPlan plan, Source source, LogStore log, Deployments deployments) {
    var registry = new Registry(log, deployments, new BatchBuilder(0));
    Set<TablePattern> patterns = registry.patterns();
    patterns.addAll(plan.tables());
    int latest = deployments.latestVersion();
    var survey =
        new Survey(latest + 1, deployments.generation(latest), plan, source.describe(patterns));
    new Reconciler(registry, survey, Tuning.SMALL_TABLE_BYTES, _ -> {}).reconcile();

    Deployment next = requireNonNull(registry.next());
    Deployment active = registry.active();
    Map<Integer, Definition> before = active == null ? Map.of() : active.definitions();
    return new DeployPreview(
        items(next, before::containsKey),
        items(next, id -> !before.containsKey(id)),
        active == null ? List.of() : items(active, id -> !next.definitions().containsKey(id)),
        active == null ? List.of() : downloadedAgain(active, next),
        reads(registry, next, survey));
  }

  private static List<Item> items(Deployment deployment, Predicate<Integer> wanted) {
    Map<Integer, String> streams = new HashMap<>();
    familiesByStream(deployment)
        .forEach((stream, families) ->
            families.forEach(id -> streams.merge(id, stream, (one, other) -> one + ", " + other)));
    return deployment.definitions().values().stream()
        .filter(definition -> wanted.test(definition.id()))
        .map(definition ->
            new Item(
                switch (definition.kind()) {
                  case BUCKET_DATA -> "query";
                  case LOOKUP -> "lookup";
                  case EVENT -> "event";
                },
                streams.getOrDefault(definition.owner(), definition.name()),
                definition.projections().stream().map(RowProjection::table).toList()))
        .toList();
  }

  private static List<String> downloadedAgain(Deployment active, Deployment next) {
    Map<String, Set<Integer>> before = familiesByStream(active);
    List<String> streams = new ArrayList<>();
    familiesByStream(next)
        .forEach((stream, now) -> {
          Set<Integer> old = before.getOrDefault(stream, Set.of());
          if (!now.containsAll(old) && !old.containsAll(now)) {
            streams.add(stream);
          }
        });
    return streams;
  }

  private static Map<String, Set<Integer>> familiesByStream(Deployment deployment) {
    Map<String, Set<Integer>> families = new LinkedHashMap<>();
    for (SyncStream stream : deployment.plan().streams()) {
      families.put(
          stream.name(),
          stream.queriers().stream()
              .flatMap(querier -> deployment.storedFamilies(querier.family()).stream())
              .map(StoredFamily::id)
              .collect(toSet()));
    }
    return families;
  }

  private static List<TableRead> reads(Registry registry, Deployment next, Survey survey) {
    Map<Long, TrackedTable> tracked = new HashMap<>();
    for (TrackedTable table : registry.tables()) {
      if (table.stage == Stage.CURRENT && table.terms.equals(survey.termsFor(table.name()))) {
        tracked.put(table.shape.sourceId(), table);
      }
    }
    List<TableRead> reads = new ArrayList<>();
    for (SourceTable source : survey.streamed()) {
      TrackedTable table = tracked.get(source.shape().sourceId());
      if (table == null || !source.readable()) {
        continue;
      }
      boolean needed = table.filling.stream().anyMatch(next.definitions()::containsKey);
      Set<Integer> ids = new TreeSet<>(needed ? table.filling : table.filled);
      ids.retainAll(next.definitions().keySet());
      if (!ids.isEmpty()) {
        reads.add(new TableRead(source, table.readFilter(registry.definitions(ids), null), needed));
      }
    }
    return reads;
  }
}

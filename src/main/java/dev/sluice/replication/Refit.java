package dev.sluice.replication;

import static java.util.stream.Collectors.toSet;

import dev.sluice.plan.RowProjection;
import dev.sluice.plan.run.TableColumns;
import dev.sluice.replication.TrackedTable.Stage;
import dev.sluice.source.Source;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Corrects what the first release stored. It read a missing column as NULL and compared a numeric
 * as text, so where {@link TableColumns#fit} changes a projection, the stored rows may be wrong.
 */
final class Refit {
  private static final Logger LOG = LoggerFactory.getLogger(Refit.class);

  private Refit() {}

  /**
   * Marks such definitions to be emptied of a table's rows and filled again in place, for which
   * checkpoints wait. Due before the writer finishes retractions and opens the stream.
   */
  static void schedule(Registry registry, Source source) {
    for (TrackedTable table : registry.tables()) {
      if (!table.isFitted) {
        refill(table, misfits(table, registry, source));
        table.isFitted = true;
        registry.changed(table);
      }
    }
  }

  /** Whole families, since members that select the same row share its operations. */
  private static List<Integer> misfits(TrackedTable table, Registry registry, Source source) {
    TableColumns columns = table.shape.columnsIn(source);
    List<Definition> followers = registry.definitions(table.followers());
    Set<Integer> owners =
        followers.stream()
            .filter(definition -> {
              RowProjection projection = definition.projectionFor(table.name());
              return !columns.fit(projection).equals(projection);
            })
            .map(Definition::owner)
            .collect(toSet());
    return followers.stream()
        .filter(definition -> owners.contains(definition.owner()))
        .map(Definition::id)
        .toList();
  }

  private static void refill(TrackedTable table, List<Integer> definitions) {
    if (definitions.isEmpty()) {
      return;
    }
    LOG.info(
        "Reading table {} again: a query compares a numeric column of it, or names one that it lacks.",
        table.shape.name());
    if (table.stage != Stage.CURRENT) {
      // It cannot be read as it was, so checkpoints wait for the copy that replaces it.
      table.stage = Stage.BROKEN;
      return;
    }
    table.filled.removeAll(definitions);
    table.retracting.addAll(definitions);
    table.filling.addAll(definitions);
    table.readFromStart();
  }
}

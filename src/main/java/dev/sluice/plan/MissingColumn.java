package dev.sluice.plan;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * A column that a plan names, and that the source does not send for some of the matching tables.
 *
 * @param inCondition whether those tables therefore give no rows, and not just a null
 * @param tables their names, in order
 */
public record MissingColumn(
    TablePattern pattern, String name, boolean inCondition, List<String> tables) {
  private static final int MAX_NAMED_TABLES = 3;

  private record Use(TablePattern pattern, String name, boolean inCondition) {}

  /** A table without columns counts as one whose columns are not known. */
  public static List<MissingColumn> find(SyncPlan plan, Map<TableName, List<String>> columns) {
    Map<Use, Set<String>> lacking = new LinkedHashMap<>();
    Set<Use> uses = new HashSet<>();
    List<RowProjection> projections = new ArrayList<>(plan.lookups());
    plan.families().forEach(family -> projections.addAll(family.members()));
    for (RowProjection projection : projections) {
      for (Use use : usesIn(projection)) {
        if (uses.add(use)) {
          check(use, use.pattern()::matches, columns, lacking);
        }
      }
    }
    for (EventDefinition event : plan.events()) {
      for (RowProjection payload : event.payloads()) {
        Predicate<TableName> isUsedFor =
            table ->
                RowProjection.firstFor(event.payloads(), table).filter(payload::equals).isPresent();
        usesIn(payload).forEach(use -> check(use, isUsedFor, columns, lacking));
      }
    }
    List<MissingColumn> found = new ArrayList<>();
    lacking.forEach((use, tables) ->
        found.add(
            new MissingColumn(use.pattern(), use.name(), use.inCondition(), List.copyOf(tables))));
    return found;
  }

  private static List<Use> usesIn(RowProjection projection) {
    List<Use> uses = new ArrayList<>();
    NamedColumns.inConditions(projection)
        .forEach(name -> uses.add(new Use(projection.table(), name, true)));
    NamedColumns.inSelectList(projection)
        .forEach(name -> uses.add(new Use(projection.table(), name, false)));
    return uses;
  }

  private static void check(
      Use use,
      Predicate<TableName> isRead,
      Map<TableName, List<String>> columns,
      Map<Use, Set<String>> lacking) {
    var named = new TableName(use.pattern().schema(), use.pattern().name());
    for (TableName table : use.pattern().hasWildcard() ? columns.keySet() : Set.of(named)) {
      List<String> names = columns.getOrDefault(table, List.of());
      if (!names.isEmpty() && isRead.test(table) && !names.contains(use.name())) {
        lacking.computeIfAbsent(use, _ -> new TreeSet<>()).add(table.describe());
      }
    }
  }

  /** The cause, as a sentence. */
  public String cause() {
    int named = Math.min(tables.size(), MAX_NAMED_TABLES);
    return "Column not found: %s in %s%s."
        .formatted(
            name,
            String.join(", ", tables.subList(0, named)),
            named < tables.size() ? " and " + (tables.size() - named) + " more" : "");
  }

  /** What follows from it, and the remedy. */
  public String consequence() {
    return (inCondition
            ? "A query whose condition names it selects nothing from there."
            : "It is selected as null.")
        + " Correct the sync config, or add the column and publish it.";
  }
}

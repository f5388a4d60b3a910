package dev.sluice.plan;

import dev.sluice.plan.RowProjection.ClientRow;
import dev.sluice.plan.RowProjection.LookupValues;
import dev.sluice.plan.RowProjection.NamedField;
import dev.sluice.sql.Expr;
import java.util.Set;
import java.util.TreeSet;

/** The columns that a projection names. */
public final class NamedColumns {
  private NamedColumns() {}

  /** Those that decide whether a row is selected, and who gets it or what it grants. */
  public static Set<String> inConditions(RowProjection projection) {
    Set<String> names = new TreeSet<>();
    collect(projection.selection().filter(), names);
    for (Selection.Expansion expansion : projection.selection().expansions()) {
      collect(expansion.document(), names);
      collect(expansion.filter(), names);
    }
    projection.keys().forEach(key -> collect(key, names));
    if (projection.payload() instanceof LookupValues lookup) {
      lookup.values().forEach(value -> collect(value, names));
    }
    return names;
  }

  static Set<String> inSelectList(RowProjection projection) {
    Set<String> names = new TreeSet<>();
    if (projection.payload() instanceof ClientRow row) {
      for (RowProjection.Field field : row.fields()) {
        if (field instanceof NamedField named) {
          collect(named.value(), names);
        }
      }
    }
    return names;
  }

  private static void collect(Expr expr, Set<String> names) {
    for (Expr node : expr.nodes()) {
      if (node instanceof Expr.Column column) {
        names.add(column.name());
      }
    }
  }
}

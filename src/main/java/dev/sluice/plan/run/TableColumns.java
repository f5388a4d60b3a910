package dev.sluice.plan.run;

import dev.sluice.plan.NamedColumns;
import dev.sluice.plan.RowProjection;
import dev.sluice.plan.RowProjection.ClientRow;
import dev.sluice.plan.RowProjection.Field;
import dev.sluice.plan.RowProjection.LookupValues;
import dev.sluice.plan.RowProjection.NamedField;
import dev.sluice.plan.RowProjection.Payload;
import dev.sluice.plan.Selection;
import dev.sluice.plan.Selection.Expansion;
import dev.sluice.sql.Casts;
import dev.sluice.sql.Expr;
import dev.sluice.sql.NumericOperands;
import java.util.List;
import java.util.function.Predicate;

/**
 * What a table's schema adds to the meaning of a projection.
 *
 * @param names of the columns that the source sends
 * @param isNumeric by name; asked only of columns that are compared, since it may query the source
 */
public record TableColumns(List<String> names, Predicate<String> isNumeric) {
  private static final Selection NOTHING =
      new Selection(new Expr.Literal(Casts.of(false)), List.of());

  /** The columns that the projection's conditions name in vain. */
  public List<String> lackedBy(RowProjection projection) {
    return NamedColumns.inConditions(projection).stream()
        .filter(name -> !names.contains(name))
        .toList();
  }

  /**
   * The projection as it has to run on this table; an equal one if the schema makes no difference.
   * It selects nothing if a condition names a missing column: read as NULL, that would pass a test
   * such as {@code deleted_at IS NULL} for every row.
   */
  public RowProjection fit(RowProjection projection) {
    var numerics = new NumericOperands(isNumeric);
    return new RowProjection(
        projection.table(),
        projection.format(),
        lackedBy(projection).isEmpty() ? fit(projection.selection(), numerics) : NOTHING,
        projection.keys().stream().map(numerics::inCondition).toList(),
        fit(projection.payload(), numerics));
  }

  private static Selection fit(Selection selection, NumericOperands numerics) {
    return new Selection(
        numerics.inCondition(selection.filter()),
        selection.expansions().stream()
            .map(each ->
                new Expansion(
                    numerics.inValue(each.document()), numerics.inCondition(each.filter())))
            .toList());
  }

  private Payload fit(Payload payload, NumericOperands numerics) {
    return switch (payload) {
      case LookupValues(List<Expr> values) ->
          new LookupValues(values.stream().map(numerics::inCondition).toList());
      case ClientRow row ->
          new ClientRow(
              row.table(),
              row.fields().stream().map(field -> fit(field, numerics)).toList(),
              row.legacy(),
              row.rank());
    };
  }

  /**
   * Computed from a missing column, {@code iif(hidden, NULL, pay)} would show what it should hide.
   */
  private Field fit(Field field, NumericOperands numerics) {
    if (!(field instanceof NamedField(String name, Expr value)) || value instanceof Expr.Column) {
      return field;
    }
    boolean lacksColumn =
        value.contains(
            node -> node instanceof Expr.Column column && !names.contains(column.name()));
    return new NamedField(name, lacksColumn ? Expr.Literal.NULL : numerics.inValue(value));
  }
}

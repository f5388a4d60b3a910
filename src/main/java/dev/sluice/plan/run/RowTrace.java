package dev.sluice.plan.run;

import static dev.sluice.plan.run.Check.code;
import static dev.sluice.plan.run.Check.codes;

import dev.sluice.plan.RowProjection;
import dev.sluice.plan.TableName;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Row;
import java.util.ArrayList;
import java.util.List;

/**
 * What a projection makes of a row, and why.
 *
 * @param outputs as replication gets them
 */
public record RowTrace(List<Check> checks, List<Output> outputs) {
  /** For a table whose schema is known. */
  public static RowTrace of(
      RowProjection projection, TableName table, TableColumns columns, Row row) {
    List<String> lacked = columns.lackedBy(projection);
    return lacked.isEmpty()
        ? of(columns.fit(projection), table, columns.names(), row)
        : new RowTrace(List.of(lacks(table, lacked)), List.of());
  }

  public static Check lacks(TableName table, List<String> columns) {
    return Check.of(
        false,
        "A condition names %s, which %s lacks, so it selects nothing from that table."
            .formatted(codes(columns), code(table.describe())));
  }

  public static RowTrace of(
      RowProjection projection, TableName table, List<String> columns, Row row) {
    var binder = new ColumnBinder(projection.table(), table, columns, 0);
    var filter = new FilterTrace(projection.selection(), binder::bind, row);
    List<Check> checks = new ArrayList<>(filter.checks());
    try {
      List<Output> outputs = new BoundProjection(projection, table, columns).evaluate(row);
      if (outputs.isEmpty() && Check.firstFailure(checks).isEmpty()) {
        List<Expr> tuple = new ArrayList<>(projection.keys());
        if (projection.payload() instanceof RowProjection.LookupValues(List<Expr> values)) {
          tuple.addAll(values);
        }
        checks.add(Check.of(false, "The row's " + filter.whyNoTuple(tuple)));
      } else if (!outputs.isEmpty() && !projection.keys().isEmpty()) {
        checks.add(
            Check.of(
                true,
                "The row is filed by %s, under %s."
                    .formatted(
                        code(filter.text().of(projection.keys())),
                        codes(outputs.stream().map(Output::key).distinct().toList()))));
      }
      return new RowTrace(checks, outputs);
    } catch (EvaluationException e) {
      checks.add(
          Check.of(false, "The row is left out, because a value is malformed: " + e.getMessage()));
      return new RowTrace(checks, List.of());
    }
  }
}

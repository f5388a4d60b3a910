package dev.sluice.routing;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Json;
import dev.sluice.sql.Row;
import dev.sluice.sql.Scope;
import dev.sluice.sql.Value;

/** Evaluates an expression whose slots are a row's columns. */
record RowScope(Row row) implements Scope {
  @Override
  public Value slot(int index) {
    return row.get(index);
  }

  @Override
  public Json document(Expr.RequestData data) {
    throw new IllegalStateException("A row's filter reads request data");
  }
}

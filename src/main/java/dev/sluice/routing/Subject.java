package dev.sluice.routing;

import dev.sluice.sql.Expr;
import dev.sluice.sql.Json;
import dev.sluice.sql.Value;
import java.util.List;

/**
 * What filters compare with constants: an expression over the row, and the way its value is read.
 */
record Subject(Expr expr, Reading reading) {
  enum Reading {
    WHOLE,
    /** An empty array reads as one NULL, so that it can be found as a subset of any other. */
    ARRAY_ELEMENTS,
    JSON_MEMBERS;

    /**
     * @throws dev.sluice.sql.EvaluationException if JSON is malformed
     */
    List<Value> parts(Value value) {
      return switch (this) {
        case WHOLE -> List.of(value);
        case ARRAY_ELEMENTS -> {
          if (!(value instanceof Value.Array array)) {
            yield List.of();
          }
          yield array.elements().isEmpty() ? List.of(Value.NULL) : array.elements();
        }
        case JSON_MEMBERS -> Json.each(value).stream().map(Json.Entry::value).toList();
      };
    }
  }

  static Subject whole(Expr expr) {
    return new Subject(expr, Reading.WHOLE);
  }
}

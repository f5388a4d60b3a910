package dev.sluice.sql;

import static dev.sluice.sql.Casts.isTrue;
import static dev.sluice.sql.Casts.isUnknown;
import static dev.sluice.sql.Value.NULL;

import dev.sluice.sql.Value.Blob;
import dev.sluice.sql.Value.Int;
import dev.sluice.sql.Value.Real;
import dev.sluice.sql.Value.Text;
import java.util.List;

/** Evaluates a call: decides which arguments to compute, and what a NULL among them does. */
final class Evaluator {
  private Evaluator() {}

  static Value evaluate(Operator operator, List<Expr> arguments, Scope scope) {
    return switch (operator) {
      case AND -> junction(false, arguments, scope);
      case OR -> junction(true, arguments, scope);
      case BETWEEN -> between(arguments, scope);
      case CASE, IIF -> firstThatHolds(arguments, scope);
      case CASE_OF -> firstThatMatches(arguments, scope);
      case IN_LIST -> inList(arguments, scope);
      case IFNULL, COALESCE, KEEP_NULL -> firstNotNull(arguments, scope);
      case NULLIF -> {
        Value first = arguments.get(0).evaluate(scope);
        yield Comparison.equal(first, arguments.get(1).evaluate(scope)) ? NULL : first;
      }
      case REPLACE ->
          TextFunctions.replace(
              arguments.get(0).evaluate(scope),
              arguments.get(1).evaluate(scope),
              arguments.get(2).evaluate(scope));
      case IS -> {
        Value left = arguments.get(0).evaluate(scope);
        Value right = arguments.get(1).evaluate(scope);
        yield Casts.of((isUnknown(left) && isUnknown(right)) || Comparison.equal(left, right));
      }
      case JSON_TEXT,
          JSON_VALUE,
          JSON_EXTRACT,
          LEGACY_JSON_TEXT,
          LEGACY_JSON_VALUE,
          LEGACY_JSON_EXTRACT,
          JSON_ARRAY_LENGTH ->
          JsonFunctions.extract(operator, arguments, scope);
      case IS_NULL -> Casts.of(arguments.get(0).evaluate(scope) instanceof Value.Null);
      case IS_TRUE -> Casts.of(arguments.get(0).holds(scope));
      case IS_FALSE -> Casts.of(isTrue(not(arguments.get(0).evaluate(scope))));
      case TYPEOF -> Text.of(Casts.typeName(arguments.get(0).evaluate(scope)));
      case HEX -> TextFunctions.hex(arguments.get(0).evaluate(scope));
      case BASE64 -> TextFunctions.base64(arguments.get(0).evaluate(scope));
      case JSON_VALID -> Casts.of(JsonFunctions.isValid(arguments.get(0).evaluate(scope)));
      case APPLY -> apply(arguments, scope);
      case IN_ARRAY ->
          ArrayTests.any(arguments.get(0).evaluate(scope), arguments.get(1).evaluate(scope));
      default -> nullIfAnyNull(operator, arguments, scope);
    };
  }

  private static Value nullIfAnyNull(Operator operator, List<Expr> arguments, Scope scope) {
    int count = arguments.size();
    Value a = arguments.get(0).evaluate(scope);
    Value b = count > 1 ? arguments.get(1).evaluate(scope) : a;
    Value c = count > 2 ? arguments.get(2).evaluate(scope) : a;
    if (a instanceof Value.Null || b instanceof Value.Null || c instanceof Value.Null) {
      return NULL;
    }
    return switch (operator) {
      case NOT -> not(a);
      case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL -> compare(operator, a, b);
      case ADD, SUBTRACT, MULTIPLY, DIVIDE -> Arithmetic.apply(operator, a, b);
      case REMAINDER -> Arithmetic.remainder(a, b);
      case ABS -> Arithmetic.absolute(a);
      case TRIM, LTRIM, RTRIM ->
          TextFunctions.trim(
              a,
              count > 1 ? Casts.toText(b).toString() : " ",
              operator != Operator.RTRIM,
              operator != Operator.LTRIM);

      case ARRAY_OR_ERROR -> JsonFunctions.requireArray(a);
      case ARRAY_OR_NULL -> JsonFunctions.isArray(a) ? a : NULL;
      case CONCAT -> TextFunctions.concat(Casts.toText(a), Casts.toText(b));
      case IN_JSON -> Casts.of(JsonFunctions.contains(b, a));
      case IN_JSON_ARRAY -> Casts.of(JsonFunctions.contains(JsonFunctions.requireArray(b), a));
      case OVERLAPS -> Casts.of(JsonFunctions.overlap(a, b));
      case TO_TEXT -> Casts.toText(a);
      case TO_INTEGER -> new Int(Casts.toInteger(a));
      case TO_REAL -> new Real(Casts.toReal(a));
      case TO_NUMERIC -> Casts.toNumeric(a);
      case EXACT -> Decimals.ofColumn((Text) a);
      case TO_BLOB -> new Blob(Casts.toBytes(a));
      case JSON_KEYS -> JsonFunctions.keys(a);
      case UPPER -> TextFunctions.upper(a);
      case LOWER -> TextFunctions.lower(a);
      case LENGTH -> new Int(TextFunctions.length(a));
      case SUBSTRING ->
          TextFunctions.substring(
              a, Casts.toInteger(b), count > 2 ? Casts.toInteger(c) : Long.MAX_VALUE);
      case INSTR -> new Int(TextFunctions.position(a, b));
      case UUID_BLOB -> TextFunctions.uuidBlob(a);
      case UNIXEPOCH, DATETIME ->
          DateFunctions.apply(operator, a, List.of(b, c).subList(0, count - 1));
      case ST_X, ST_Y, ST_ASTEXT, ST_ASGEOJSON -> GeometryFunctions.apply(operator, a);
      case ARRAY_CONTAINS -> Casts.of(ArrayTests.contains((Value.Array) a, (Value.Array) b));
      case ARRAY_OVERLAPS -> Casts.of(ArrayTests.overlap((Value.Array) a, (Value.Array) b));
      case LIKE -> Casts.of(Like.matches((Text) a, (Text) b));
      default -> throw new IllegalStateException(operator + " has no implementation");
    };
  }

  private static Value apply(List<Expr> arguments, Scope scope) {
    var routine = (Value.Routine) arguments.get(0).evaluate(scope);
    var values = new Value[arguments.size() - 1];
    boolean anyNull = false;
    for (int i = 0; i < values.length; i++) {
      values[i] = arguments.get(i + 1).evaluate(scope);
      anyNull |= values[i] instanceof Value.Null;
    }
    return anyNull && routine.strict() ? NULL : routine.body().apply(values);
  }

  private static Value not(Value value) {
    return isUnknown(value) ? NULL : Casts.of(!isTrue(value));
  }

  private static Value compare(Operator operator, Value left, Value right) {
    if (isUnknown(left) || isUnknown(right)) {
      return NULL;
    }
    int order = Comparison.compare(left, right);
    return Casts.of(
        switch (operator) {
          case EQUAL -> order == 0;
          case NOT_EQUAL -> order != 0;
          case LESS -> order < 0;
          default -> order <= 0;
        });
  }

  /**
   * AND and OR. The canonical form reorders operands, so one that settles the result overrules
   * another's error: {@code kind = 'json' AND body ->> 'a'} guards its second half in any order.
   */
  private static Value junction(boolean decisive, List<Expr> operands, Scope scope) {
    boolean unknown = false;
    EvaluationException failure = null;
    for (int i = 0; i < operands.size(); i++) {
      try {
        Value value = operands.get(i).evaluate(scope);
        if (isUnknown(value)) {
          unknown = true;
        } else if (isTrue(value) == decisive) {
          return Casts.of(decisive);
        }
      } catch (EvaluationException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
    return unknown ? NULL : Casts.of(!decisive);
  }

  private static Value between(List<Expr> arguments, Scope scope) {
    Value subject = arguments.get(0).evaluate(scope);
    Value above = compare(Operator.LESS_OR_EQUAL, arguments.get(1).evaluate(scope), subject);
    Value below = compare(Operator.LESS_OR_EQUAL, subject, arguments.get(2).evaluate(scope));
    return isTrue(above) || isTrue(not(below)) ? below : above;
  }

  private static Value firstNotNull(List<Expr> arguments, Scope scope) {
    Value value = NULL;
    for (int i = 0; i < arguments.size() && value instanceof Value.Null; i++) {
      value = arguments.get(i).evaluate(scope);
    }
    return value;
  }

  private static Value firstThatHolds(List<Expr> arguments, Scope scope) {
    for (int i = 0; i + 1 < arguments.size(); i += 2) {
      if (arguments.get(i).holds(scope)) {
        return arguments.get(i + 1).evaluate(scope);
      }
    }
    return arguments.getLast().evaluate(scope);
  }

  private static Value firstThatMatches(List<Expr> arguments, Scope scope) {
    Value subject = arguments.get(0).evaluate(scope);
    for (int i = 1; i + 1 < arguments.size(); i += 2) {
      if (Comparison.equal(subject, arguments.get(i).evaluate(scope))) {
        return arguments.get(i + 1).evaluate(scope);
      }
    }
    return arguments.getLast().evaluate(scope);
  }

  private static Value inList(List<Expr> arguments, Scope scope) {
    Value subject = arguments.get(0).evaluate(scope);
    if (arguments instanceof ConstantList items && Key.canHold(subject)) {
      return Casts.of(items.hasItem(subject));
    }
    boolean unknown = isUnknown(subject);
    for (int i = 1; i < arguments.size(); i++) {
      Value item = arguments.get(i).evaluate(scope);
      if (Comparison.equal(subject, item)) {
        return Casts.TRUE;
      }
      unknown |= isUnknown(item);
    }
    return unknown ? NULL : Casts.FALSE;
  }
}

package dev.sluice.plan.compiler;

import dev.sluice.plan.compiler.ColumnType.Kind;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Span;
import dev.sluice.sql.Value;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Warns of comparisons whose result the source's column types decide, whatever a row holds. */
record ComparisonChecks(Query query, Span span) {
  private static final String NEVER_EQUAL = "so the two are never equal.";
  private static final String SAME_ORDER = "so the result is the same for every row.";

  void check(Operator operator, List<Expr> operands) {
    switch (operator) {
      case EQUAL, NOT_EQUAL, IS, IN_LIST, NULLIF, LESS, LESS_OR_EQUAL, BETWEEN -> {
        for (Expr other : operands.subList(1, operands.size())) {
          checkPair(operator, operands.getFirst(), other);
        }
      }
      case CASE_OF -> {
        for (int i = 1; i + 1 < operands.size(); i += 2) {
          checkPair(Operator.EQUAL, operands.getFirst(), operands.get(i));
        }
      }
      default -> {}
    }
  }

  private void checkPair(Operator operator, Expr left, Expr right) {
    if (!warns(operator, left, right)) {
      warns(operator, right, left);
    }
  }

  /** Looks at the comparison from one side, if that has a column's type. */
  private boolean warns(Operator operator, Expr side, Expr other) {
    if (!(withoutDefault(side) instanceof Expr.Column column)) {
      return false;
    }
    for (ColumnType type : typesOf(column)) {
      // A default may be just the value that the column cannot have.
      String fault =
          side.equals(column) || !side.contains(other::equals)
              ? fault(operator, type, other)
              : null;
      if (fault != null) {
        query.warn(span, "`%s` has the type %s%s".formatted(column.name(), type.name(), fault));
        return true;
      }
    }
    return false;
  }

  private static Expr withoutDefault(Expr expr) {
    return expr instanceof Expr.Call(Operator operator, List<Expr> operands)
            && (operator == Operator.COALESCE || operator == Operator.IFNULL)
            && operands.stream().skip(1).allMatch(Expr.Literal.class::isInstance)
        ? operands.getFirst()
        : expr;
  }

  private @Nullable String fault(Operator operator, ColumnType type, Expr other) {
    boolean orders =
        operator == Operator.LESS
            || operator == Operator.LESS_OR_EQUAL
            || operator == Operator.BETWEEN;
    if (other.equals(Expr.Literal.NULL)) {
      return operator == Operator.IS || operator == Operator.IN_LIST || operator == Operator.NULLIF
          ? null
          : ", and no comparison with NULL holds. Use IS NULL or IS NOT NULL.";
    }
    if (type.kind() == Kind.NUMBER && isUserId(other)) {
      return ", and a user id is text unless the token's `sub` is a JSON number, %s Use CAST(auth.user_id() AS integer)."
          .formatted(orders ? SAME_ORDER : NEVER_EQUAL);
    }
    Kind kind = kindOf(other);
    if (kind != null && !areComparable(type.kind(), kind)) {
      return " and gives %s. The other side gives %s, %s CAST one side."
          .formatted(describe(type.kind()), describe(kind), orders ? SAME_ORDER : NEVER_EQUAL);
    }
    if (orders && kind == Kind.TEXT && type.kind() == Kind.NUMBER_OR_TEXT) {
      return ", but beside text it is ordered as text, where '9' is above '10'. Compare it with a number.";
    }
    if (type.name().startsWith("timestamp") && hasOtherSeparator(other)) {
      return ", whose text has %s before the time. This value does not, so the two never agree, and are ordered by their days alone."
          .formatted(query.context.options().format().isoTimestamps() ? "a T" : "a space");
    }
    if (orders && type.labels() != null) {
      return ", an enum, which is ordered by the text of its labels and not as declared. List them with IN.";
    }
    if (other instanceof Expr.Literal(Value value)
        && (orders ? type.isBeyond(value) : !type.canEqual(value))) {
      return type.labels() == null
          ? ", which has no value that is written like this one, "
              + (orders ? SAME_ORDER : NEVER_EQUAL)
          : ", an enum without the label '%s', %s%s"
              .formatted(value, NEVER_EQUAL, query.suggest(value.toString(), type.labels()));
    }
    return null;
  }

  private boolean hasOtherSeparator(Expr expr) {
    String other = query.context.options().format().isoTimestamps() ? " " : "T";
    return expr instanceof Expr.Literal(Value.Text text)
        && text.toString().startsWith(other, "2000-01-01".length());
  }

  private static boolean areComparable(Kind one, Kind other) {
    return one == other
        || (one != Kind.BLOB
            && other != Kind.BLOB
            && (one == Kind.NUMBER_OR_TEXT || other == Kind.NUMBER_OR_TEXT));
  }

  private static String describe(Kind kind) {
    return kind == Kind.NUMBER || kind == Kind.BLOB
        ? "a " + kind.name().toLowerCase(Locale.ROOT)
        : "text";
  }

  private static boolean isUserId(Expr expr) {
    return expr instanceof Expr.Call call
        && call.arguments()
            .equals(List.of(Expr.RequestData.TOKEN, new Expr.Literal(Value.Text.of("sub"))));
  }

  /** Null if it depends on the data. */
  private @Nullable Kind kindOf(Expr expr) {
    return switch (expr) {
      case Expr.Literal(Value value) -> value instanceof Value.Text ? Kind.TEXT : Kind.NUMBER;
      case Expr.Column column -> {
        List<Kind> kinds = typesOf(column).stream().map(ColumnType::kind).distinct().toList();
        yield kinds.size() == 1 ? kinds.getFirst() : null;
      }
      case Expr.TableFact _, Expr.RequestData _ -> Kind.TEXT;
      case Expr.Slot _ -> null;
      case Expr.Call call ->
          switch (call.operator()) {
            case ADD,
                SUBTRACT,
                MULTIPLY,
                DIVIDE,
                REMAINDER,
                ABS,
                TO_INTEGER,
                TO_REAL,
                TO_NUMERIC,
                LENGTH,
                INSTR,
                UNIXEPOCH,
                JSON_ARRAY_LENGTH ->
                Kind.NUMBER;
            case CONCAT,
                TO_TEXT,
                UPPER,
                LOWER,
                TRIM,
                LTRIM,
                RTRIM,
                HEX,
                BASE64,
                TYPEOF,
                DATETIME,
                JSON_TEXT,
                LEGACY_JSON_TEXT ->
                Kind.TEXT;
            case TO_BLOB, UUID_BLOB -> Kind.BLOB;
            default -> null;
          };
    };
  }

  private Set<ColumnType> typesOf(Expr.Column column) {
    return column.source() != Sources.REQUEST
            && query.sources.get(column.source()) instanceof Sources.Table table
        ? query.context.schema().typesOf(table.pattern(), column.name())
        : Set.of();
  }
}

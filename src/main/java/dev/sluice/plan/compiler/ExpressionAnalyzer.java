package dev.sluice.plan.compiler;

import dev.sluice.sql.DateFunctions;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Expr.TableFact;
import dev.sluice.sql.Json;
import dev.sluice.sql.Operator;
import dev.sluice.sql.Span;
import dev.sluice.sql.Syntax;
import dev.sluice.sql.Syntax.Identifier;
import dev.sluice.sql.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Resolves the names and options in an expression that stands for a value. */
final class ExpressionAnalyzer {
  private static final String TABLE_SUFFIX = "_table_suffix";
  private static final Map<String, Operator> FUNCTIONS = functions();
  private static final Map<String, TableFact.Kind> TABLE_FUNCTIONS =
      Map.of(
          "schema", TableFact.Kind.SCHEMA,
          "table_name", TableFact.Kind.TABLE_NAME,
          "table_suffix", TableFact.Kind.TABLE_SUFFIX);
  private static final Set<String> AGGREGATES = Set.of("count", "sum", "avg", "min", "max");
  private static final Set<String> UNREPEATABLE = Set.of("now", "random", "gen_random_uuid");

  private final Query query;
  private final Names names;

  ExpressionAnalyzer(Query query, Names names) {
    this.query = query;
    this.names = names;
  }

  private static Map<String, Operator> functions() {
    var functions = new TreeMap<>(Map.of("substr", Operator.SUBSTRING));
    for (Operator operator : Operator.values()) {
      if (operator.isFunction()) {
        functions.put(operator.id(), operator);
      }
    }
    return functions;
  }

  Expr analyze(Syntax syntax) {
    return query.nested(
        syntax.span(),
        () ->
            switch (syntax) {
              case Syntax.Constant constant ->
                  query.inline(new Expr.Literal(constant.value()), constant.span());
              case Syntax.Name name -> column(name);
              case Syntax.FunctionCall call -> function(call);
              case Syntax.Operation(Operator operator, List<Syntax> sides, _)
                  when operator == Operator.OVERLAPS ->
                  Expr.call(operator, array(sides.get(0)), array(sides.get(1)));
              case Syntax.Operation operation ->
                  call(operation.operator(), analyze(operation.operands()), operation.span());
              case Syntax.In in -> membership(in);
              case Syntax.Subquery subquery -> misplacedSubquery(subquery.span());
            });
  }

  private List<Expr> analyze(List<Syntax> operands) {
    var analyzed = new ArrayList<Expr>();
    for (Syntax operand : operands) {
      analyzed.add(analyze(operand));
    }
    return analyzed;
  }

  /** An expression that should give a JSON array. */
  Expr array(Syntax syntax) {
    if (syntax instanceof Syntax.Name name && name.qualifier() == null) {
      if (names.isSubquery(name.name())) {
        return misplacedSubquery(name.span());
      }
      if (names.isUnreachableSubquery(name.name())) {
        query.warn(
            name.span(),
            "One `with` entry cannot use another, so this reads a column. Repeat the subquery here.");
      }
    }
    if (syntax instanceof Syntax.Constant constant
        && !(constant.value() instanceof Value.Null)
        && !isArray(constant.value())) {
      return query.error(
          syntax.span(), "This must be a JSON array, such as '[\"a\"]'. For one value, use `=`.");
    }
    return analyze(syntax);
  }

  private static boolean isArray(Value value) {
    try {
      return value instanceof Value.Text text && Json.parse(text) instanceof Json.Array;
    } catch (EvaluationException malformed) {
      return false;
    }
  }

  /** It counts as two levels, since a negated one becomes two. */
  private Expr membership(Syntax.In in) {
    return query.nested(
        in.span(),
        () -> membership(analyze(in.subject()), array(in.collection()), in.negated(), in.span()));
  }

  Expr membership(Expr subject, Expr array, boolean negated, Span span) {
    var operands = new ArrayList<>(List.of(subject));
    Operator operator =
        negated || query.dialect.isLegacy() ? Operator.IN_JSON_ARRAY : Operator.IN_JSON;
    if (array instanceof Expr.Literal(Value json) && isArray(json)) {
      // Parsed now and not for each row. Unlike in a list, a null in an array is passed over.
      operator = Operator.IN_LIST;
      Json.each(json).stream()
          .filter(entry -> !(entry.value() instanceof Value.Null))
          .forEach(entry -> operands.add(new Expr.Literal(entry.value())));
    } else {
      operands.add(array);
    }
    Expr test = call(operator, operands, span);
    return negated ? Expr.call(Operator.NOT, test) : test;
  }

  private Expr misplacedSubquery(Span span) {
    return query.error(
        span,
        "A subquery can only follow IN or stand beside &&, in a condition of WHERE or ON that is not negated.");
  }

  private Expr call(Operator operator, List<Expr> arguments, Span span) {
    new ComparisonChecks(query, span).check(operator, arguments);
    boolean fixed = query.context.options().fixedJsonExtract();
    return Expr.call(fixed ? operator : operator.withLegacyJson(), arguments);
  }

  private Expr column(Syntax.Name column) {
    String name = column.name().name();
    Span span = column.span();
    query.context.budget().spendOnText(name.length(), span);
    query.warnIfFolded(column.name());
    Identifier qualifier = column.qualifier();
    Expr parameter =
        qualifier == null || (query.dialect != Dialect.BUCKET_DATA && names.declares(qualifier))
            ? null
            : RequestFunctions.column(qualifier, name, span, query);
    if (parameter != null) {
      return parameter;
    }
    return switch (names.resolve(qualifier, span, query)) {
      case null -> Expr.Literal.NULL;
      case Names.Direct direct -> column(direct.source(), name, span);
      case Names.Derived derived -> {
        Expr value = derived.columns().get(name);
        yield value != null
            ? query.inline(value, span)
            : query.error(
                span,
                "The subquery does not select `"
                    + name
                    + "`."
                    + query.suggest(name, derived.columns().keySet()));
      }
    };
  }

  private Expr column(int source, String name, Span span) {
    if (!(query.sources.get(source) instanceof Sources.Table table)) {
      return name.equals("key") || name.equals("value")
          ? new Expr.Column(source, name)
          : query.error(span, "json_each has only the columns `key` and `value`.");
    }
    if (name.equals(TABLE_SUFFIX)) {
      if (!query.dialect.isLegacy()) {
        query.warn(
            span,
            "Here `_table_suffix` is an ordinary column. For the end of the table's name, use <table>.table_suffix().");
      } else if (query.dialect != Dialect.BUCKET_PARAMETERS && table.pattern().hasWildcardName()) {
        return new TableFact(source, TableFact.Kind.TABLE_SUFFIX);
      }
    }
    query.context.schema().noteColumn(table.pattern(), name, span, query.isInSelectList);
    return new Expr.Column(source, name);
  }

  private Expr function(Syntax.FunctionCall call) {
    String name = call.name().name().toLowerCase(Locale.ROOT);
    List<Expr> arguments = analyze(call.arguments());
    Identifier qualifier = call.qualifier();
    if (qualifier != null) {
      TableFact.Kind fact = TABLE_FUNCTIONS.get(name);
      return fact == null
          ? RequestFunctions.call(qualifier.name() + "." + name, arguments, call.span(), query)
          : tableFact(fact, call);
    }
    Operator function = FUNCTIONS.get(name);
    if (function == null) {
      return query.error(call.name().span(), "Unknown function `" + name + "`." + remedy(name));
    }
    if (arguments.size() < function.minArguments() || arguments.size() > function.maxArguments()) {
      int min = function.minArguments();
      int max = function.maxArguments();
      String count = min == max ? "" + min : min + " to " + max;
      return query.error(
          call.span(),
          "%s() takes %s argument%s, not %d."
              .formatted(name, count, max == 1 ? "" : "s", arguments.size()));
    }
    if (function == Operator.DATETIME || function == Operator.UNIXEPOCH) {
      checkDateArguments(call.arguments());
    }
    return call(function, arguments, call.span());
  }

  private String remedy(String unknownFunction) {
    if (AGGREGATES.contains(unknownFunction)) {
      return " Each row is synced by itself, so aggregate in the client's query.";
    }
    if (UNREPEATABLE.contains(unknownFunction)) {
      return " A row must always give the same result, so store the value in a column.";
    }
    return TABLE_FUNCTIONS.containsKey(unknownFunction)
        ? " Write <table>." + unknownFunction + "()."
        : query.suggest(unknownFunction, FUNCTIONS.keySet());
  }

  private void checkDateArguments(List<Syntax> arguments) {
    for (int i = 0; i < arguments.size(); i++) {
      if (!(arguments.get(i) instanceof Syntax.Constant(Value value, Span span))) {
        continue;
      }
      if (i == 0 && value.equals(Value.Text.of("now"))) {
        query.warn(span, "'now' gives NULL, because a row is judged only when it changes.");
      } else if (i > 0 && !DateFunctions.isModifier(value)) {
        query.warn(
            span, "This modifier makes the result NULL. Only 'unixepoch' and 'subsec' work.");
      }
    }
  }

  private Expr tableFact(TableFact.Kind kind, Syntax.FunctionCall call) {
    if (!call.arguments().isEmpty()) {
      return query.error(call.span(), call.name().name() + "() takes no arguments.");
    }
    Names.Relation relation = names.resolve(call.qualifier(), call.span(), query);
    if (relation instanceof Names.Direct(int source)
        && query.sources.get(source) instanceof Sources.Table table) {
      if (kind == TableFact.Kind.TABLE_SUFFIX && !table.pattern().hasWildcardName()) {
        query.warn(call.span(), "This is always empty, because the table's name has no wildcard.");
      }
      return new TableFact(source, kind);
    }
    return relation == null
        ? Expr.Literal.NULL
        : query.error(
            call.span(),
            call.name().name() + "() works only on a table. Select it inside the subquery.");
  }
}

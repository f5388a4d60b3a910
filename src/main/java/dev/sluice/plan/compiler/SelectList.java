package dev.sluice.plan.compiler;

import dev.sluice.plan.RowProjection.AllColumns;
import dev.sluice.plan.RowProjection.ClientRow;
import dev.sluice.plan.RowProjection.Field;
import dev.sluice.plan.RowProjection.NamedField;
import dev.sluice.sql.Expr;
import dev.sluice.sql.Select;
import dev.sluice.sql.Span;
import dev.sluice.sql.Syntax.Identifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Analyses what a query selects, all of which must come from one table: the primary one. */
final class SelectList {
  private final Query query;
  private final List<Field> fields = new ArrayList<>();
  private final Set<String> fieldNames = new HashSet<>();
  private boolean hasStar;
  private boolean hasAlias;
  private int primary;

  SelectList(Select select, Query query, Names names) {
    this.query = query;
    query.isInSelectList = true;
    // Only edition 3 has a choice of tables. Elsewhere it is the first source.
    primary = query.dialect == Dialect.STREAM_3 ? Sources.CONSTANT : 0;
    var expressions = new ExpressionAnalyzer(query, names);
    for (Select.Item item : select.items()) {
      switch (item) {
        case Select.Star star ->
            addStar(names.resolve(star.qualifier(), star.span(), query), star.span());
        case Select.Selected one -> add(nameOf(one), expressions.analyze(one.value()), one.span());
      }
    }
    if (query.hasErrors()) {
      return;
    }
    if (primary == Sources.CONSTANT || fields.isEmpty()) {
      query.error(select.span(), "Select at least one column of a table.");
      return;
    }
    checkId(select.span());
    Identifier alias = query.sources.table(primary).alias();
    if (select.from().size() > 1 && alias != null && alias.unquoted() != null) {
      query.warn(
          alias.span(),
          "Clients will see this table as `%s`. If you mean that, write \"%s\"; if not, drop the alias."
              .formatted(alias.name(), alias.name()));
    }
  }

  private String nameOf(Select.Selected item) {
    hasAlias |= item.alias() != null;
    String name = item.name();
    if (name != null) {
      return name;
    }
    if (query.dialect.isLegacy()) {
      query.error(item.span(), "A computed column needs a name. Add AS and one.");
    } else {
      query.warn(item.span(), "This column is named by its own SQL. Add AS and a name.");
    }
    return item.text();
  }

  private void addStar(Names.@Nullable Relation relation, Span span) {
    if (hasAlias && !query.dialect.isLegacy()) {
      query.warn(span, "`*` overwrites earlier columns of the same name. Put it first.");
    }
    switch (relation) {
      case null -> {}
      case Names.Derived derived ->
          derived.columns().forEach((name, value) -> add(name, query.inline(value, span), span));
      case Names.Direct direct -> {
        requirePrimary(new Expr.Column(direct.source(), "*"), span);
        fields.add(new AllColumns());
        hasStar = true;
      }
    }
  }

  private void add(String name, Expr value, Span span) {
    requirePrimary(value, span);
    fields.add(new NamedField(name, value.replaceLeaves(Side::ofTheRow)));
    fieldNames.add(name);
  }

  private void requirePrimary(Expr value, Span span) {
    int origin = query.sources.originOf(value);
    if (query.sources.readsJsonEach(value)) {
      query.error(
          span,
          "Values of json_each can filter rows, but cannot be selected. Select the array itself.");
    } else if (value.contains(
        node -> !(node instanceof Expr.Call) && query.sources.originOf(node) == Sources.REQUEST)) {
      query.error(
          span,
          "Parameters can choose rows, but cannot be selected: a row is the same for everyone who gets it.");
    } else if (Sources.combine(primary, origin) == Sources.MIXED) {
      query.error(
          span,
          "All selected columns must come from one table. Sync the other with a query of its own, and join on the client.");
    } else {
      primary = Sources.combine(primary, origin);
    }
  }

  private void checkId(Span span) {
    if (query.dialect == Dialect.EVENT || fieldNames.contains("id")) {
      return;
    }
    String message =
        "Clients tell rows apart by `id`, and this query gives none. Select a unique value AS id.";
    if (!hasStar && query.dialect.isLegacy()) {
      query.error(span, message);
    } else if (!hasStar
        || query.context.schema().lacksColumn(query.sources.table(primary).pattern(), "id")) {
      query.warn(span, message);
    }
  }

  int primary() {
    return primary;
  }

  /** What makes no difference is left out, so that equal behaviour gives an equal row. */
  ClientRow toRow() {
    Sources.Table table = query.sources.table(primary);
    String alias = table.alias() == null ? null : table.alias().name();
    boolean renames =
        query.dialect != Dialect.EVENT
            && (table.pattern().hasWildcardName() || !table.pattern().name().equals(alias));
    boolean legacy = query.dialect.isLegacy() && fieldNames.size() < fields.size();
    return new ClientRow(renames ? alias : null, fields, legacy);
  }
}

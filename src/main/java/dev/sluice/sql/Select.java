package dev.sluice.sql;

import dev.sluice.sql.Syntax.Identifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query as it was written.
 *
 * @param conditions those of ON and WHERE, all of which must hold
 */
public record Select(
    boolean distinct, List<Item> items, List<From> from, List<Syntax> conditions, Span span) {
  /**
   * Parses one SELECT.
   *
   * @throws SqlException at the first fault
   */
  public static Select parse(SqlText text) {
    return new SelectParser(new Tokens(text)).statement();
  }

  /** An entry of the select list. */
  public sealed interface Item {
    Span span();
  }

  public record Star(@Nullable Identifier qualifier, Span span) implements Item {}

  /**
   * A selected value.
   *
   * @param text the SQL of the value
   */
  public record Selected(Syntax value, @Nullable Identifier alias, String text, Span span)
      implements Item {
    /** The alias, or the name of a plain column. */
    public @Nullable String name() {
      if (alias != null) {
        return alias.name();
      }
      return value instanceof Syntax.Name column ? column.name().name() : null;
    }
  }

  /** An entry of FROM. */
  public sealed interface From {
    @Nullable Identifier alias();

    Span span();
  }

  public record FromTable(
      @Nullable Identifier schema, Identifier name, @Nullable Identifier alias, Span span)
      implements From {}

  public record FromFunction(
      Identifier name, List<Syntax> arguments, @Nullable Identifier alias, Span span)
      implements From {}

  public record FromSubquery(Select select, Identifier alias, List<Identifier> columns, Span span)
      implements From {}
}

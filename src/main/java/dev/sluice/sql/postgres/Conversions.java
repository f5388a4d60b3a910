package dev.sluice.sql.postgres;

import dev.sluice.sql.Casts;
import dev.sluice.sql.Value;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Postgres's casts, and its choice of one type for several terms. */
final class Conversions {
  static final String ENUM_AS_TEXT =
      "A shape can read an enum only as text, such as status::text = 'open'.";

  private Conversions() {}

  static Term implicit(Term term, Type type, boolean toArray) {
    if (!coerces(term, type, toArray)) {
      throw new Refusal(
          "Expected " + type + (toArray ? "[]" : "") + ", but this is " + term.typeName() + ".");
    }
    return explicit(term, type, toArray);
  }

  private static boolean coerces(Term term, Type type, boolean toArray) {
    return term.type() == Type.UNKNOWN
        || (term.isArray() == toArray && term.type().coercesTo(type));
  }

  static Term explicit(Term term, Type to, boolean toArray) {
    Type from = term.type();
    if (from == to && term.isArray() == toArray) {
      return term;
    }
    if (from == Type.UNKNOWN || (from.isString() && !term.isArray() && toArray)) {
      return read(term, to, toArray);
    }
    if (term.isArray() && !toArray && to.isString()) {
      Term printed = printed(term);
      return new Term(to, false, printed.expr(), printed.collation());
    }
    boolean possible =
        term.isArray() == toArray && from != Type.OTHER && !(from == Type.JSON && toArray);
    if (possible
        && to.isString()
        && from != Type.BPCHAR
        && (from.isString() || from == Type.ENUM || from == Type.UUID || from == Type.JSON)) {
      return new Term(to, toArray, term.expr(), term.collation());
    }
    UnaryOperator<Value> cast = possible ? cast(from, to) : null;
    if (cast == null) {
      throw new Refusal(
          "A shape cannot cast " + term.typeName() + " to " + to + (toArray ? "[]." : "."));
    }
    return from.isInteger() && to.isInteger() && from.coercesTo(to)
        ? new Term(to, toArray, term.expr(), null)
        : term.map(to, from + " to " + to, cast);
  }

  private static @Nullable UnaryOperator<Value> cast(Type from, Type to) {
    if (to.isString()) {
      return switch (from) {
        case BPCHAR -> Texts::withoutPadding;
        case BOOL -> value -> Value.Text.of(Boolean.toString(Numbers.integer(value) != 0));
        default -> value -> Value.Text.of(ValueText.print(from, value));
      };
    }
    if (from.isString()) {
      return value -> ValueText.read(to, value.toString());
    }
    if (from.category == Type.Category.NUMBER && to.category == Type.Category.NUMBER) {
      return value -> Numbers.cast(value, from, to);
    }
    if ((from == Type.BOOL && to == Type.INT4) || (from == Type.INT4 && to == Type.BOOL)) {
      return value -> Casts.of(Numbers.integer(value) != 0);
    }
    return Times.cast(from, to);
  }

  /** Reads text as the type's input function does. */
  static Term read(Term text, Type type, boolean asArray) {
    if (asArray) {
      return text.convert(
          type, true, "read " + type + "[]", value -> ArrayText.read(type, value.toString()));
    }
    return type.isString()
        ? new Term(type, false, text.expr(), text.collation())
        : text.convert(
            type, false, "read " + type, value -> ValueText.read(type, value.toString()));
  }

  /** The text that the type's output function gives. */
  static Term printed(Term term) {
    Type type = term.type();
    if (type == Type.OTHER) {
      throw new Refusal("A column of this type can only be tested with IS NULL.");
    }
    return term.convert(
        Type.TEXT,
        false,
        "print " + type,
        value ->
            Value.Text.of(
                value instanceof Value.Array array
                    ? ArrayText.print(type, array)
                    : ValueText.print(type, value)));
  }

  /** Applies the length or precision in a cast, as in {@code varchar(8)}. */
  static Term modified(Term term, List<Integer> modifiers) {
    if (modifiers.isEmpty()) {
      return term;
    }
    Type type = term.type();
    int size = modifiers.getFirst();
    int scale = modifiers.size() == 2 ? modifiers.getLast() : 0;
    boolean takesThem =
        type == Type.NUMERIC
            ? modifiers.size() <= 2
            : modifiers.size() == 1
                && (type == Type.VARCHAR || (type == Type.BPCHAR && !term.isArray()));
    if (!takesThem
        || size < 1
        || scale > size
        || (size > WhereClause.MAX_DIGITS && type != Type.VARCHAR)) {
      throw new Refusal(
          "A shape cannot cast to " + term.typeName() + " with this length or precision.");
    }
    return term.map(
        type,
        "fit " + type + modifiers,
        value ->
            type == Type.NUMERIC
                ? Numerics.fit(value, size, scale)
                : Texts.fit(value, size, type == Type.BPCHAR));
  }

  /** Converts terms to one type, as for the arguments of {@code coalesce}. */
  static List<Term> unified(List<Term> terms) {
    if (terms.isEmpty()) {
      throw new Refusal("This needs at least one value, or for an array a cast such as ::text[].");
    }
    Term common = common(terms);
    if (common == null) {
      throw new Refusal(
          "These types have none in common: "
              + terms.stream().map(Term::typeName).distinct().collect(Collectors.joining(", "))
              + ".");
    }
    if (common.type() == Type.ENUM && terms.stream().anyMatch(term -> term.type() != Type.ENUM)) {
      throw new Refusal(ENUM_AS_TEXT);
    }
    return terms.stream().map(term -> implicit(term, common.type(), common.isArray())).toList();
  }

  /** A term with the type that all of them can take, if there is one. */
  static @Nullable Term common(List<Term> terms) {
    Term best = null;
    for (Term term : terms) {
      Type type = term.type();
      if (type == Type.UNKNOWN) {
        continue;
      }
      if (type.isOpaque()
          || (best != null && !term.isArray() && type.category != best.type().category)) {
        return null;
      }
      if (best == null || (best.type().coercesTo(type) && !type.coercesTo(best.type()))) {
        best = term;
      }
    }
    Term common = best == null ? Term.constant(Type.TEXT, Value.NULL) : best;
    return terms.stream().allMatch(term -> coerces(term, common.type(), common.isArray()))
        ? common
        : null;
  }
}

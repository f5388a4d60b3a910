package dev.sluice.sql.postgres;

import dev.sluice.sql.Value;
import dev.sluice.sql.postgres.TypedColumn.Collation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses work on text whose result depends on a locale that only Postgres has. */
final class Collations {
  private final List<TypedColumn> columns;
  private final boolean postgresOnly;

  Collations(List<TypedColumn> columns, boolean postgresOnly) {
    this.columns = columns;
    this.postgresOnly = postgresOnly;
  }

  void requireEquality(@Nullable Collation collation) {
    require(
        collation != Collation.NONDETERMINISTIC,
        "Text with a nondeterministic collation cannot be compared in a shape.");
  }

  void requireOrder(@Nullable Collation given) {
    Collation collation = orDefault(given);
    require(
        collation == Collation.BYTEWISE || collation == Collation.CODE_POINT,
        "The order of this text depends on the database's locale, so a shape cannot follow it exactly. Use =, IN or LIKE, or declare the column COLLATE \"C\".");
  }

  Term mapCase(Term text, boolean upper, @Nullable Collation given) {
    Collation collation = orDefault(given);
    boolean unicode = collation == Collation.CODE_POINT || collation == Collation.SIMPLE_CASE;
    boolean plain =
        collation == null
            && text.value() instanceof Value.Text constant
            && constant.toString().length() == constant.length();
    require(
        unicode || plain || collation == Collation.BYTEWISE,
        "Letter case in this collation follows rules that a shape cannot apply exactly. Use LIKE or =, perhaps on a column that holds the text in lower case.");
    String name = (upper ? "upper" : "lower") + (unicode ? "" : " ascii");
    return text.map(text.type(), name, value -> Texts.mapCase(value, upper, unicode));
  }

  /** Null if the table has no column that tells the database's collation. */
  private @Nullable Collation orDefault(@Nullable Collation collation) {
    if (collation != null) {
      return collation;
    }
    return columns.stream()
        .filter(column -> !Type.of(column).isString() && Type.of(column) != Type.OTHER)
        .map(TypedColumn::collation)
        .findFirst()
        .orElse(null);
  }

  private void require(boolean exact, String reason) {
    if (!exact && !postgresOnly) {
      throw new Refusal(reason);
    }
  }
}

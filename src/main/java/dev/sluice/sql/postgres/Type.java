package dev.sluice.sql.postgres;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The Postgres types that a clause can work with. The order of the numbers is that of widening. */
enum Type {
  BOOL(Category.BOOLEAN),
  INT2(Category.NUMBER),
  INT4(Category.NUMBER),
  INT8(Category.NUMBER),
  NUMERIC(Category.NUMBER),
  FLOAT4(Category.NUMBER),
  FLOAT8(Category.NUMBER),
  TEXT(Category.STRING),
  VARCHAR(Category.STRING),
  BPCHAR(Category.STRING),
  UUID(Category.USER),
  DATE(Category.DATETIME),
  TIMESTAMP(Category.DATETIME),
  TIMESTAMPTZ(Category.DATETIME),
  TIME(Category.DATETIME),
  INTERVAL(Category.TIMESPAN),
  ENUM(Category.ENUM),
  /** json or jsonb, which can only be cast to text. */
  JSON(Category.USER),
  /** Can only be tested for NULL. */
  OTHER(Category.USER),
  /** A quoted literal, a parameter or NULL, which takes its type from its use. */
  UNKNOWN(Category.UNKNOWN);

  enum Category {
    BOOLEAN,
    NUMBER,
    STRING,
    USER,
    DATETIME,
    TIMESPAN,
    ENUM,
    UNKNOWN
  }

  private static final Map<String, Type> BY_NAME =
      EnumSet.range(BOOL, INTERVAL).stream()
          .collect(Collectors.toMap(Type::toString, type -> type));

  final Category category;
  private final String catalogName = name().toLowerCase(Locale.ROOT);

  Type(Category category) {
    this.category = category;
  }

  static Type named(String catalogName) {
    return BY_NAME.getOrDefault(catalogName, OTHER);
  }

  static Type of(TypedColumn column) {
    return switch (column.kind()) {
      case BUILT_IN ->
          column.type().equals("json") || column.type().equals("jsonb")
              ? JSON
              : named(column.type());
      case ENUM -> ENUM;
      case COMPOSITE, OTHER -> OTHER;
    };
  }

  boolean isInteger() {
    return this == INT2 || this == INT4 || this == INT8;
  }

  boolean isFloat() {
    return this == FLOAT4 || this == FLOAT8;
  }

  boolean isString() {
    return category == Category.STRING;
  }

  boolean hasDate() {
    return category == Category.DATETIME && this != TIME;
  }

  boolean isOpaque() {
    return this == JSON || this == OTHER;
  }

  /** Whether Postgres leans to this type of its category when an operator is ambiguous. */
  boolean isPreferred() {
    return this == BOOL
        || this == FLOAT8
        || this == TEXT
        || this == TIMESTAMPTZ
        || this == INTERVAL;
  }

  /** Whether Postgres converts to that type without being asked. */
  boolean coercesTo(Type target) {
    if (this == target || this == UNKNOWN || (this == TIME && target == INTERVAL)) {
      return true;
    }
    boolean widens = (category == Category.NUMBER || target.hasDate()) && compareTo(target) < 0;
    return category == target.category && (widens || isString());
  }

  @Override
  public String toString() {
    return catalogName;
  }
}

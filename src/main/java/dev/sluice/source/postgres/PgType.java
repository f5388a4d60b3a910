package dev.sluice.source.postgres;

import java.util.List;

/** How a type's text is to be understood. A domain is its base type. */
sealed interface PgType {
  enum Scalar implements PgType {
    BOOLEAN,
    INTEGER,
    FLOAT,
    NUMERIC,
    BYTEA,
    JSON,
    DATE,
    TIME,
    TIMESTAMP,
    TIMESTAMPTZ,
    LSN,
    INTERVAL,
    OTHER;

    /** Built-in types have the same ids in every database. */
    static Scalar of(long typeId) {
      return switch ((int) typeId) {
        case 16 -> BOOLEAN;
        case 20, 21, 23, 26 -> INTEGER;
        case 700, 701 -> FLOAT;
        case 1700 -> NUMERIC;
        case 17 -> BYTEA;
        case 114, 3802 -> JSON;
        case 1082 -> DATE;
        case 1083 -> TIME;
        case 1114 -> TIMESTAMP;
        case 1184 -> TIMESTAMPTZ;
        case 1186 -> INTERVAL;
        case 3220 -> LSN;
        default -> OTHER;
      };
    }
  }

  /** An array, which unless {@code isCustom} has a built-in scalar type as its element. */
  record Array(PgType element, char delimiter, boolean isCustom) implements PgType {}

  record Composite(List<Field> fields) implements PgType {}

  record Field(String name, PgType type) {}

  record Range(PgType bound) implements PgType {}

  record Multirange(Range range) implements PgType {}
}

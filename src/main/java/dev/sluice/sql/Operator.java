package dev.sluice.sql;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Every operator and scalar function. Stored plans hold the ids, so an id never changes. */
public enum Operator {
  AND("and"),
  OR("or"),
  NOT("not"),
  EQUAL("="),
  NOT_EQUAL("!="),
  LESS("<"),
  LESS_OR_EQUAL("<="),
  BETWEEN("between"),
  IS("is"),
  IS_NULL("is_null"),
  IS_TRUE("is_true"),
  IS_FALSE("is_false"),
  /** Pairs of condition and result, then the result if none holds. */
  CASE("case"),
  /** The subject, pairs of candidate and result, then the result if none matches. */
  CASE_OF("case_of"),
  /** The subject, then the items. */
  IN_LIST("in_list"),
  /** Membership in what {@code json_each} makes of a document. */
  IN_JSON("in_json"),
  /** Membership in a document that must be an array. */
  IN_JSON_ARRAY("in_json_array"),
  OVERLAPS("&&"),
  /** Its operand, which must be a JSON array. */
  ARRAY_OR_ERROR("array_or_error"),
  /** Its operand if that is a JSON array, and NULL for any other well-formed value. */
  ARRAY_OR_NULL("array_or_null"),
  /** Its operand. It marks a part of a key where NULL is a value like any other. */
  KEEP_NULL("keep_null"),
  ADD("+"),
  SUBTRACT("-"),
  MULTIPLY("*"),
  DIVIDE("/"),
  REMAINDER("%"),
  CONCAT("||"),
  TO_TEXT("to_text"),
  TO_INTEGER("to_integer"),
  TO_REAL("to_real"),
  TO_NUMERIC("to_numeric"),
  TO_BLOB("to_blob"),
  JSON_TEXT("->"),
  JSON_VALUE("->>"),
  LEGACY_JSON_TEXT("legacy_->"),
  LEGACY_JSON_VALUE("legacy_->>"),
  LEGACY_JSON_EXTRACT("legacy_json_extract"),

  JSON_EXTRACT("json_extract", 2, 2),
  JSON_ARRAY_LENGTH("json_array_length", 1, 2),
  JSON_VALID("json_valid", 1, 1),
  JSON_KEYS("json_keys", 1, 1),
  UPPER("upper", 1, 1),
  LOWER("lower", 1, 1),
  LENGTH("length", 1, 1),
  SUBSTRING("substring", 2, 3),
  INSTR("instr", 2, 2),
  HEX("hex", 1, 1),
  BASE64("base64", 1, 1),
  UUID_BLOB("uuid_blob", 1, 1),
  TYPEOF("typeof", 1, 1),
  IFNULL("ifnull", 2, 2),
  COALESCE("coalesce", 2, 100),
  NULLIF("nullif", 2, 2),
  ABS("abs", 1, 1),
  TRIM("trim", 1, 2),
  LTRIM("ltrim", 1, 2),
  RTRIM("rtrim", 1, 2),
  REPLACE("replace", 3, 3),
  IIF("iif", 3, 3),
  UNIXEPOCH("unixepoch", 1, 3),
  DATETIME("datetime", 1, 3),
  ST_X("st_x", 1, 1),
  ST_Y("st_y", 1, 1),
  ST_ASTEXT("st_astext", 1, 1),
  ST_ASGEOJSON("st_asgeojson", 1, 1),

  // From here on, no stored plan has them. All but the last are for a shape's where clause.
  /** A literal {@link Value.Routine}, then its arguments. */
  APPLY("apply"),
  /** Whether the first {@link Value.Array} has every element of the second. */
  ARRAY_CONTAINS("array_contains"),
  ARRAY_OVERLAPS("array_overlaps"),
  /** The subject, then a {@link Value.Array}. */
  IN_ARRAY("in_array"),
  /** The text, then a pattern in which a backslash escapes. */
  LIKE("like"),
  /** A numeric column's text as a {@link Value.Numeric}. {@link NumericOperands} puts it in. */
  EXACT("exact");

  private static final Map<String, Operator> BY_ID =
      Arrays.stream(values()).collect(Collectors.toMap(Operator::id, operator -> operator));

  private final String id;
  private final int minArguments;
  private final int maxArguments;

  /** An operator with syntax of its own, which settles the number of operands. */
  Operator(String id) {
    this(id, 0, 0);
  }

  /** A function, which SQL calls by its id. */
  Operator(String id, int minArguments, int maxArguments) {
    this.id = id;
    this.minArguments = minArguments;
    this.maxArguments = maxArguments;
  }

  public static @Nullable Operator withId(String id) {
    return BY_ID.get(id);
  }

  public String id() {
    return id;
  }

  public boolean isFunction() {
    return maxArguments > 0;
  }

  public int minArguments() {
    return minArguments;
  }

  public int maxArguments() {
    return maxArguments;
  }

  /** What this means with {@code fixed_json_extract} off. */
  public Operator withLegacyJson() {
    return switch (this) {
      case JSON_TEXT -> LEGACY_JSON_TEXT;
      case JSON_VALUE -> LEGACY_JSON_VALUE;
      case JSON_EXTRACT -> LEGACY_JSON_EXTRACT;
      default -> this;
    };
  }
}

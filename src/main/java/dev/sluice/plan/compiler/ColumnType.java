package dev.sluice.plan.compiler;

import dev.sluice.sql.Casts;
import dev.sluice.sql.Comparison;
import dev.sluice.sql.Value;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The values that a column of the source can give.
 *
 * @param name the base type's name in the catalog, with {@code []} after it for an array
 * @param labels those of an enum, in its order
 */
public record ColumnType(String name, @Nullable List<String> labels) {
  private static final String DAY = "\\d{4,}-\\d\\d-\\d\\d";
  private static final String TIME = "\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?";
  private static final Map<String, Pattern> SPELLINGS =
      Map.of(
          "uuid", Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
          "numeric", Pattern.compile("-?(\\d+(\\.\\d+)?|Infinity)|NaN"),
          "date", Pattern.compile(DAY + "( BC)?"),
          "time", Pattern.compile(TIME),
          "timestamp", Pattern.compile(DAY + "[ T]" + TIME),
          "timestamptz", Pattern.compile(DAY + "[ T]" + TIME + "Z"));

  private record Bounds(long least, long greatest) {}

  private static final Map<String, Bounds> INTEGERS =
      Map.of(
          "bool", new Bounds(0, 1),
          "int2", new Bounds(Short.MIN_VALUE, Short.MAX_VALUE),
          "int4", new Bounds(Integer.MIN_VALUE, Integer.MAX_VALUE),
          "int8", new Bounds(Long.MIN_VALUE, Long.MAX_VALUE),
          "oid", new Bounds(0, 0xffff_ffffL));

  /** Values of different kinds are never equal, and sort by kind. */
  enum Kind {
    NUMBER,
    TEXT,
    BLOB,
    /** A numeric, which is a number beside a number and text beside text. */
    NUMBER_OR_TEXT
  }

  Kind kind() {
    return switch (labels == null ? name : "") {
      case "float4", "float8" -> Kind.NUMBER;
      case "numeric" -> Kind.NUMBER_OR_TEXT;
      case "bytea" -> Kind.BLOB;
      default -> INTEGERS.containsKey(name) ? Kind.NUMBER : Kind.TEXT;
    };
  }

  /** Whether a value of the column can equal this one, which is of its kind. */
  boolean canEqual(Value value) {
    if (value instanceof Value.Text text) {
      Pattern spelling = SPELLINGS.get(name);
      return labels != null
          ? labels.contains(text.toString())
          : spelling == null || spelling.matcher(text.toString()).matches();
    }
    boolean isFraction = value instanceof Value.Real(double real) && real != Math.rint(real);
    return !INTEGERS.containsKey(name) || (!isFraction && !isBeyond(value));
  }

  /** Whether the value is a number that lies above or below all those of the column. */
  boolean isBeyond(Value value) {
    Bounds bounds = INTEGERS.get(name);
    return bounds != null
        && Casts.isNumber(value)
        && (Comparison.compare(value, new Value.Int(bounds.least())) < 0
            || Comparison.compare(value, new Value.Int(bounds.greatest())) > 0);
  }
}

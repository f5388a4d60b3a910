package dev.sluice.shapes;

import dev.sluice.replication.ShapeSchema;
import dev.sluice.sql.postgres.TypedColumn;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The {@code electric-schema} header, by which a client turns text into values. */
final class SchemaHeader {
  /** A modifier of most types counts the four bytes of a length word. */
  private static final int LENGTH_WORD = 4;

  private static final int NO_PRECISION = 0xffff;
  private static final int ALL_FIELDS = 0x7fff;

  /** An interval's fields from the largest, with their bits in its modifier. */
  private static final List<Map.Entry<String, Integer>> FIELDS =
      List.of(
          Map.entry("YEAR", 2),
          Map.entry("MONTH", 1),
          Map.entry("DAY", 3),
          Map.entry("HOUR", 10),
          Map.entry("MINUTE", 11),
          Map.entry("SECOND", 12));

  private SchemaHeader() {}

  static String of(ShapeSchema schema, BitSet columns) {
    ObjectNode all = JsonMapper.shared().createObjectNode();
    columns.stream()
        .mapToObj(schema.columns()::get)
        .forEach(column -> describe(column, schema, all.putObject(column.name())));
    return JsonMapper.shared()
        .writer()
        .with(JsonWriteFeature.ESCAPE_NON_ASCII)
        .writeValueAsString(all);
  }

  private static void describe(TypedColumn column, ShapeSchema schema, ObjectNode out) {
    out.put("type", column.type());
    if (column.isArray()) {
      out.put("dims", schema.dimensions().getOrDefault(column.name(), 1));
    }
    int keyIndex = schema.key().indexOf(column.name());
    if (keyIndex >= 0) {
      out.put("pk_index", keyIndex);
    }
    if (column.notNull()) {
      out.put("not_null", true);
    }
    int modifier = column.typeModifier();
    if (modifier < 0) {
      return;
    }
    switch (column.type()) {
      case "varchar" -> out.put("max_length", modifier - LENGTH_WORD);
      case "bpchar" -> out.put("length", modifier - LENGTH_WORD);
      case "bit", "varbit" -> out.put("length", modifier);
      case "time", "timetz", "timestamp", "timestamptz" -> out.put("precision", modifier);
      // The scale is a signed number of 11 bits.
      case "numeric" ->
          out.put("precision", (modifier - LENGTH_WORD) >> 16)
              .put("scale", ((modifier - LENGTH_WORD) << 21) >> 21);
      case "interval" -> describeInterval(modifier >> 16, modifier & NO_PRECISION, out);
      default -> out.put("type_mod", modifier);
    }
  }

  private static void describeInterval(int mask, int precision, ObjectNode out) {
    if (precision != NO_PRECISION) {
      out.put("precision", precision);
    }
    List<String> fields =
        FIELDS.stream()
            .filter(field -> (mask >> field.getValue() & 1) == 1)
            .map(Map.Entry::getKey)
            .toList();
    if (mask != ALL_FIELDS) {
      out.put(
          "fields",
          fields.size() == 1 ? fields.getFirst() : fields.getFirst() + " TO " + fields.getLast());
    }
  }
}

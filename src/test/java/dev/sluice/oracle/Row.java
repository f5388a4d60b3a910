package dev.sluice.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.springframework.util.DigestUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A row in a form that is the same whether Postgres, a sync stream or a shape gave it: values as
 * text, booleans as 1 and 0, the body as its MD5, and NULLs left out.
 */
record Row(Map<String, String> values) {
  /** From the text of {@link Table#AS_JSON}. */
  static Row ofPostgres(String json) {
    return of(JsonMapper.shared().readTree(json), body -> body);
  }

  static Row ofClient(JsonNode json) {
    return of(json, body -> DigestUtils.md5DigestAsHex(body.getBytes(UTF_8)));
  }

  private static Row of(JsonNode json, UnaryOperator<String> digest) {
    var values = new TreeMap<String, String>();
    json.forEachEntry((column, value) -> {
      if (!value.isNull()) {
        String text = value.asString();
        values.put(
            column,
            switch (column) {
              case "body" -> digest.apply(text);
              case "archived" -> text.replaceAll("^(t|true)$", "1").replaceAll("^(f|false)$", "0");
              default -> text;
            });
      }
    });
    return new Row(values);
  }

  String get(String column) {
    return values.get(column);
  }

  /** No columns stand for all. */
  Row select(List<String> columns) {
    return columns.isEmpty() ? this : keep(columns::contains);
  }

  /** What stays of a row version when schema changes alter it without a write. */
  Row withoutExtras() {
    return keep(column -> !column.startsWith(Table.EXTRA));
  }

  private Row keep(Predicate<String> column) {
    var kept = new TreeMap<>(values);
    kept.keySet().removeIf(column.negate());
    return new Row(kept);
  }

  /** Says how two sets of rows differ. */
  static String difference(Set<Row> held, Set<Row> expected) {
    return "holds wrongly %s%nand lacks %s"
        .formatted(
            held.stream().filter(row -> !expected.contains(row)).limit(4).toList(),
            expected.stream().filter(row -> !held.contains(row)).limit(4).toList());
  }

  @Override
  public String toString() {
    return values.toString();
  }
}

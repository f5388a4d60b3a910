package dev.sluice.plan;

import dev.sluice.sql.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Generates expressions that stay clear of where Sluice differs from SQLite on purpose: no real
 * becomes text, letters with case are ASCII, paths are rooted, operands are in parentheses, and a
 * unary plus strips the affinity that SQLite gives a cast.
 */
final class RandomExpressions {
  private static final List<Value> INTEGERS =
      Dice.values(null, 0, 1, -1, 2, 7, -40, 9007199254740993L, Long.MAX_VALUE, Long.MIN_VALUE + 1);
  private static final List<Value> REALS =
      Dice.values(null, 0.0, 0.5, 1.0, -2.75, 7.0, 9007199254740992.0, 1e300);
  private static final List<Value> TEXTS =
      Dice.values(
          null, "", "a", "Ab c", "  pad ", "7", "-3", "0.5", "12abc", "1e2", "日本😀語", "aXaXa");
  private static final List<Value> DOCUMENTS =
      Dice.values(
          null,
          "{\"a\":1,\"b\":[2,\"x\",null]}",
          "[1,[2],{\"a\":true}]",
          "{\"a\":null}",
          "\"a\"",
          "[]");

  private final Dice dice;

  RandomExpressions(Dice dice) {
    this.dice = dice;
  }

  Map<String, Value> row() {
    var row = new LinkedHashMap<String, Value>();
    row.put("i", dice.pick(INTEGERS));
    row.put("r", dice.pick(REALS));
    row.put("s", dice.pick(TEXTS));
    row.put("u", dice.pick(TEXTS));
    row.put("j", dice.pick(DOCUMENTS));
    return row;
  }

  /** In a form, A is any value, E an exact one (never a real), and N a small number. */
  String any(int depth) {
    if (depth == 0) {
      return dice.pick("i", "r", "r", "s", "2.5", "-0.5", "3", "1e3", exact(0));
    }
    return dice.oneIn(2)
        ? exact(depth)
        : fill(
            depth,
            "A + A",
            "A - A",
            "A * A",
            "A / A",
            "A % N",
            "- A",
            "abs(A + 0.5)",
            "abs(N)",
            "abs(s)",
            "+CAST(A AS real)",
            "coalesce(A, A, A)",
            "ifnull(A, A)",
            "nullif(A, A)",
            "iif(A, A, A)",
            "CASE WHEN A THEN A WHEN A THEN A END",
            "CASE A WHEN A THEN A ELSE A END");
  }

  private String exact(int depth) {
    if (depth == 0) {
      return dice.pick("i", "s", "u", "NULL", "0", "1", "-2", "'a'", "'7'", "''");
    }
    return fill(
        depth,
        "A = A",
        "A != A",
        "A < A",
        "A <= A",
        "A > A",
        "A >= A",
        "A AND A",
        "A OR A",
        "NOT A",
        "A IS NULL",
        "A IS NOT NULL",
        "A IS TRUE",
        "A IS NOT FALSE",
        "A IS A",
        "A IS DISTINCT FROM A",
        "A BETWEEN A AND A",
        "A NOT BETWEEN A AND A",
        "A IN (A, A, A)",
        "A NOT IN (A, A)",
        "E || E",
        "upper(E)",
        "lower(E)",
        "length(E)",
        "substr(E, N)",
        "substring(E, N, N)",
        "instr(E, E)",
        "trim(E)",
        "ltrim(E, E)",
        "rtrim(E, E)",
        "trim(E, E)",
        "replace(E || '', E, E)",
        "replace(E, 'a', E)",
        "hex(E)",
        "typeof(A)",
        "+CAST(A AS integer)",
        "+CAST(E AS text)",
        "length(CAST(E AS blob))",
        "j ->> 'a'",
        "j -> '$.b[1]'",
        "j ->> 1",
        "j ->> -1",
        "json_extract(j, '$[2].a')",
        "json_array_length(j)",
        "json_array_length(j, '$.b')",
        "datetime(N * 987654321, 'unixepoch')");
  }

  private String fill(int depth, String... forms) {
    return Pattern.compile("\\b[AEN]\\b")
        .matcher(dice.pick(forms))
        .replaceAll(hole ->
            Matcher.quoteReplacement(
                switch (hole.group()) {
                  case "A" -> "(" + any(dice.below(depth)) + ")";
                  case "E" -> "(" + exact(dice.below(depth)) + ")";
                  default -> Integer.toString(dice.below(13) - 6);
                }));
  }
}

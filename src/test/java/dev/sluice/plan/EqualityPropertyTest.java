package dev.sluice.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.sql.Value;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EqualityPropertyTest {
  private static final List<String> OPERATORS =
      List.of("AND", "OR", "=", "!=", "IS", "<", "<=", ">", ">=", "-", "||");
  private static final Map<String, String> MIRRORS =
      Map.of(
          "AND", "and", "OR", "or", "=", "==", "!=", "<>", "IS", "is", "<", ">", "<=", ">=", ">",
          "<", ">=", "<=");

  /** The same expression in two spellings. */
  private record Wordings(String plain, String reworded) {}

  @Test
  void rewordingsAreEqual() {
    for (int seed = 0; seed < 1000; seed++) {
      Wordings sql = expression(new Dice(seed), 4);
      assertThat(event(sql.reworded(), sql.reworded()).events())
          .as("seed %d: %s", seed, sql)
          .isEqualTo(event(sql.plain(), sql.plain()).events());
    }
  }

  /** SQLite runs the text as written, so it cannot share a mistake of the canonical form. */
  @Test
  void definitionsCalledEqualAgreeOnRandomRows() throws SQLException {
    var spellings = new LinkedHashMap<List<EventDefinition>, Set<String>>();
    for (int seed = 0; seed < 4000; seed++) {
      var dice = new Dice(seed);
      String sql = expression(dice, 2).plain();
      boolean filter = dice.oneIn(2);
      String value = filter ? "s" : sql;
      String where = filter ? sql + " AND u" : "u";
      spellings
          .computeIfAbsent(event(value, where).events(), _ -> new TreeSet<>())
          .add("SELECT %s FROM t WHERE %s".formatted(value, where));
    }
    spellings.values().removeIf(queries -> queries.size() == 1);
    assertThat(spellings).hasSizeGreaterThan(100);
    try (var sqlite = new Sqlite()) {
      List<Map<String, Value>> rows =
          Stream.generate(new RandomExpressions(new Dice(1))::row).limit(300).toList();
      sqlite.replaceTable("t", rows, rows.getFirst().keySet());
      for (Set<String> queries : spellings.values()) {
        var results = new HashSet<List<Value>>();
        for (String query : queries) {
          results.add(sqlite.query(query, List.of()));
        }
        assertThat(results.size()).as("%s", queries).isOne();
      }
    }
  }

  private static SyncPlan event(String value, String filter) {
    return Plans.compile(Plans.event("SELECT %s AS v FROM t WHERE %s".formatted(value, filter)));
  }

  private static Wordings expression(Dice dice, int depth) {
    if (depth == 0) {
      return dice.pick(
          List.of(
              new Wordings("i", "T.\"i\""),
              new Wordings("s", "(S)"),
              new Wordings("1", "1 /* one */"),
              new Wordings("1.0", "1.00"),
              new Wordings("NULL", "null")));
    }
    Wordings a = expression(dice, dice.below(depth));
    if (dice.oneIn(8)) {
      return new Wordings("(NOT " + a.plain() + ")", "(not " + a.reworded() + ")");
    }
    Wordings b = expression(dice, dice.below(depth));
    String operator = dice.pick(OPERATORS);
    if (operator.length() > 1 && "AND OR".contains(operator) && dice.oneIn(2)) {
      Wordings c = expression(dice, 0);
      return new Wordings(
          join(join(a.plain(), operator, b.plain()), operator, c.plain()),
          join(b.reworded(), operator, join(c.reworded(), operator, a.reworded())));
    }
    return new Wordings(
        join(a.plain(), operator, b.plain()),
        MIRRORS.containsKey(operator)
            ? join(b.reworded(), MIRRORS.get(operator), a.reworded())
            : join(a.reworded(), operator, b.reworded()));
  }

  private static String join(String left, String operator, String right) {
    return "(" + left + " " + operator + " " + right + ")";
  }
}

package dev.sluice.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.sql.Value;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ExpressionPropertyTest {
  @Test
  void randomExpressionsAgreeWithSqlite() throws SQLException {
    var differences = new ArrayList<String>();
    try (var sqlite = new Sqlite()) {
      for (int seed = 0; seed < 3000; seed++) {
        var random = new RandomExpressions(new Dice(seed));
        String sql = random.any(1 + seed % 4);
        RowProjection projection =
            Plans.onlyProjection(Plans.compile(Plans.stream("SELECT id, " + sql + " AS v FROM t")));
        for (int i = 0; i < 8; i++) {
          Map<String, Value> row = random.row();
          Value expected =
              sqlite
                  .query(
                      "SELECT " + sql + " FROM (SELECT ? AS i, ? AS r, ? AS s, ? AS u, ? AS j)",
                      List.copyOf(row.values()))
                  .getFirst();
          Value actual = Plans.valueOf(projection, row);
          if (!unsignedZero(actual).equals(unsignedZero(expected))) {
            differences.add(
                "seed %d: %s on %s is %s, not %s".formatted(seed, sql, row, actual, expected));
            break;
          }
        }
      }
    }
    assertThat(differences).isEmpty();
  }

  /** Nothing that a client receives shows the sign of a zero. */
  private static Value unsignedZero(Value value) {
    return value instanceof Value.Real real ? new Value.Real(real.value() + 0.0) : value;
  }
}

package dev.sluice.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConstantListTest {
  @Test
  void aSearchGivesWhatComparingWithEachItemDoes() {
    var random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      List<Expr> operands =
          Stream.<Expr>generate(() -> new Expr.Literal(value(random)))
              .limit(14 + random.nextInt(20))
              .toList();
      List<Expr> equalities =
          operands.stream()
              .skip(1)
              .map(item -> Expr.call(Operator.EQUAL, operands.getFirst(), item))
              .toList();

      assertThat(Expr.call(Operator.IN_LIST, operands).evaluate(null))
          .as("%s", operands)
          .isEqualTo(Expr.call(Operator.OR, equalities).evaluate(null));
    }
  }

  private static Value value(Random random) {
    int number = random.nextInt(-10, 10);
    return switch (random.nextInt(60)) {
      case 0 -> Value.NULL;
      case 1 -> new Value.Real(Double.NaN);
      case 2 -> new Value.Blob(new byte[] {(byte) number});
      default ->
          List.of(new Value.Int(number), new Value.Real(number / -2.0), Value.Text.of("" + number))
              .get(random.nextInt(3));
    };
  }
}

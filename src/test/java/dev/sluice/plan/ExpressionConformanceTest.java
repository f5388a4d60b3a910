package dev.sluice.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.sql.Value;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;

class ExpressionConformanceTest {
  @TestFactory
  Stream<DynamicTest> expressionsGiveTheRecordedValueAndText() throws IOException {
    return Cases.each("expressions.jsonl", ExpressionConformanceTest::check);
  }

  private static void check(JsonNode expected) {
    Map<String, Value> row = Cases.row(expected.get("row"));
    assertThat(expected.get("configs")).isNotEmpty();
    for (JsonNode config : expected.get("configs")) {
      String yaml = config.get("yaml").asString();
      RowProjection projection = Plans.onlyProjection(Plans.compile(yaml));
      assertThat(Plans.evaluate(projection, Plans.T, row))
          .as(yaml)
          .map(output -> new String(output.data(), UTF_8))
          .containsExactly(expected.get("data").asString());
      assertThat(unsignedZero(Plans.valueOf(projection, row)))
          .as(yaml)
          .isEqualTo(unsignedZero(Cases.value(expected.get("result"))));
    }
  }

  /** No operator or output shows the sign of a zero. */
  private static Value unsignedZero(Value value) {
    return value instanceof Value.Real(double real) ? new Value.Real(real + 0.0) : value;
  }
}

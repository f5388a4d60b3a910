package dev.sluice.plan;

import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.compiler.SourceSchema;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;

class ValidationConformanceTest {
  @TestFactory
  Stream<DynamicTest> configsGetTheRecordedOutcome() throws IOException {
    return Cases.each("validation.jsonl", ValidationConformanceTest::check);
  }

  private static TableName tableNamed(String name) {
    int dot = name.indexOf('.');
    return new TableName(dot < 0 ? "public" : name.substring(0, dot), name.substring(dot + 1));
  }

  private static void check(JsonNode expected) {
    var columns = new HashMap<TableName, List<String>>();
    expected
        .path("source_schema")
        .forEachEntry((table, names) -> columns.put(tableNamed(table), Cases.strings(names)));
    String yaml = expected.get("config").asString();
    Cases.assertOutcome(
        expected,
        PlanCompiler.compile(
            yaml,
            "public",
            expected.has("source_schema") ? new SourceSchema(columns, Map.of(), true) : null));
  }
}

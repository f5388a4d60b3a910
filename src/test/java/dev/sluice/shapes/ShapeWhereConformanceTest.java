package dev.sluice.shapes;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.replication.ShapeRig;
import dev.sluice.sql.postgres.RecordedClauses;
import dev.sluice.testing.ShapeClient;
import dev.sluice.testing.StoreKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;

/**
 * Every recorded clause over HTTP: once by snapshot, and once by stream into a shape of an empty
 * table.
 */
class ShapeWhereConformanceTest {
  @TestFactory
  Stream<DynamicTest> recordedClauses() throws IOException {
    List<JsonNode> lines = RecordedClauses.lines();
    JsonNode fixture = lines.getFirst();
    List<JsonNode> cases = lines.subList(1, lines.size());
    var rig = new ShapeRig(StoreKind.POSTGRES, script(fixture.get("ddl")), 1000, 1 << 20);
    List<ShapeClient> streamed = open(rig, cases, null);
    rig.write(script(fixture.get("inserts")));
    // Selecting by a list makes it another shape.
    List<ShapeClient> read = open(rig, cases, "id");
    return IntStream.range(0, cases.size())
        .mapToObj(i ->
            DynamicTest.dynamicTest(
                cases.get(i).get("where").asString(),
                () -> check(cases.get(i), streamed.get(i), read.get(i))))
        .onClose(rig::close);
  }

  private static String script(JsonNode statements) {
    return statements.valueStream().map(JsonNode::asString).collect(joining(";"));
  }

  private static List<ShapeClient> open(ShapeRig rig, List<JsonNode> cases, String columns) {
    return cases.stream()
        .gather(
            Gatherers.<JsonNode, ShapeClient>mapConcurrent(
                30,
                one -> {
                  var parameters =
                      new ArrayList<>(
                          Arrays.asList("where", one.get("where").asString(), "columns", columns));
                  one.get("params")
                      .forEachEntry((key, value) ->
                          parameters.addAll(List.of("params[" + key + "]", value.asString())));
                  ShapeClient client =
                      rig.client(one.get("table").asString(), parameters.toArray(String[]::new));
                  if (client.get().status() == 200) {
                    client.pull();
                  }
                  return client;
                }))
        .toList();
  }

  private static void check(JsonNode one, ShapeClient streamed, ShapeClient read) {
    boolean hasSubquery = one.get("where").asString().contains("SELECT");
    if (read.handle == null) {
      ShapeClient.Response refusal = read.get();
      assertThat(refusal.status()).as(refusal.body()).isEqualTo(400);
      assertThat(hasSubquery || !one.has("keys") || one.get("electric").asString().equals("no"))
          .as(refusal.body())
          .isTrue();
      if (one.at("/error/when").asString("").equals("row")) {
        assertThat(streamed.get().status()).isEqualTo(409);
      } else {
        assertThat(streamed.handle).isNull();
      }
      return;
    }
    assertThat(one.has("keys") && !hasSubquery).as("may be served").isTrue();
    List<String> keys = one.get("keys").valueStream().map(JsonNode::asString).toList();
    assertThat(read.rows()).containsExactlyInAnyOrderElementsOf(keys);
    assertThat(streamed.pull())
        .map(change -> change.at("/value/id").asString())
        .containsExactlyInAnyOrderElementsOf(keys);
  }
}

package dev.sluice.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.sluice.plan.ValueFormat;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.source.SourceRow;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.TableShape;
import dev.sluice.sql.JsonWriter;
import dev.sluice.sql.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Each recorded value, read from a table and from the stream of a database with odd settings. */
class TypesConformanceTest {
  private static final JsonMapper JSON = new JsonMapper();

  private final List<SourceFixture> fixtures = new ArrayList<>();

  @AfterEach
  void dropDatabases() {
    fixtures.forEach(SourceFixture::close);
  }

  @TestFactory
  Stream<DynamicTest> recordedValues() throws IOException {
    return new ClassPathResource("conformance/postgres-types.jsonl")
            .getContentAsString(UTF_8)
            .lines()
            .filter(line -> !line.isBlank())
            .map(JSON::readTree)
            .collect(Collectors.groupingBy(recorded -> recorded.path("timezone").asString("UTC")))
            .entrySet()
            .stream()
            .flatMap(zone -> casesIn(zone.getKey(), zone.getValue()));
  }

  private Stream<DynamicTest> casesIn(String zone, List<JsonNode> cases) {
    var fixture = new SourceFixture();
    fixtures.add(fixture);
    Set<String> setup = new LinkedHashSet<>();
    List<String> inserts = new ArrayList<>();
    Map<String, String> tableOfType = new HashMap<>();
    for (JsonNode recorded : cases) {
      recorded.path("setup").forEach(statement -> setup.add(statement.asString()));
      String type = recorded.get("type").asString();
      String table = tableOfType.computeIfAbsent(type, _ -> "t" + tableOfType.size());
      setup.add("CREATE TABLE %s (id text PRIMARY KEY, v %s)".formatted(table, type));
      inserts.add(
          "INSERT INTO %s VALUES ('%s', %s)"
              .formatted(table, recorded.get("id").asString(), recorded.get("literal").asString()));
    }
    fixture.execute(String.join(";", setup));
    String database = fixture.database.dataSource().getDatabaseName();
    for (String setting :
        List.of(
            "timezone = '" + zone + "'",
            "DateStyle = 'SQL, MDY'",
            "IntervalStyle = iso_8601",
            "bytea_output = escape",
            "extra_float_digits = -3")) {
      fixture.execute("ALTER DATABASE " + database + " SET " + setting);
    }
    fixture.startStream();
    fixture.execute(
        "SET timezone = '%s'; SET IntervalStyle = postgres; %s"
            .formatted(zone, String.join(";", inserts)));

    Map<String, StreamEvent.RowChange> streamed = new HashMap<>();
    fixture
        .changes()
        .forEach(change -> streamed.put(SourceFixture.text(change.after(), 0), change));
    Map<String, SourceRow> read = new HashMap<>();
    Map<String, TableShape> shapes = new HashMap<>();
    tableOfType.forEach((type, table) -> {
      shapes.put(type, fixture.shape(table));
      fixture.read(shapes.get(type), null, row -> read.put(SourceFixture.text(row, 0), row));
    });
    return cases.stream()
        .map(recorded -> {
          String id = recorded.get("id").asString();
          String type = recorded.get("type").asString();
          return dynamicTest(
              id + " " + type,
              () -> {
                assertThat(streamed.get(id).table()).isEqualTo(shapes.get(type));
                check(fixture, recorded, shapes.get(type), read.get(id));
                check(fixture, recorded, shapes.get(type), streamed.get(id).after());
              });
        });
  }

  private static void check(
      SourceFixture fixture, JsonNode recorded, TableShape shape, SourceRow row) {
    for (JsonNode result : recorded.get("results")) {
      ValueFormat format = format(result.get("config"));
      Value value = fixture.source.decoder(shape, format).apply(row).get(1);
      String config = result.get("config").toString();
      assertThat(data(recorded, value))
          .as(config)
          .isEqualTo(expectedData(fixture, recorded, result, format));
      assertThat(typeOf(value)).as(config).isEqualTo(result.get("typeof").asString());
      if (value instanceof Value.Blob(byte[] bytes)) {
        assertThat(HexFormat.of().formatHex(bytes))
            .isEqualToIgnoringCase(result.get("hex").asString());
      }
    }
  }

  /** Where the recording has a defect, the better value comes from Postgres itself if it can. */
  private static String expectedData(
      SourceFixture fixture, JsonNode recorded, JsonNode result, ValueFormat format) {
    String data = result.get("data").asString();
    String type = recorded.get("type").asString();
    String value = "(%s)::%s".formatted(recorded.get("literal").asString(), type);
    for (JsonNode defect : recorded.path("defects")) {
      data =
          switch (defect.asString()) {
            case "domain-snapshot-differs" -> data;
            case "non-finite-float" ->
                data.replaceAll("(?<=[:,\\[])NaN(?=[,}\\]])(?![^(]*\\)\"}$)", "null")
                    .replaceAll("(?<=[:,\\[-])Infinity(?=[,}\\]])(?![^(]*\\)\"}$)", "9e999");
            case "geometry-as-array" ->
                data(
                    recorded, text(fixture, type.endsWith("]") ? "to_json(" + value + ")" : value));
            case "left-unparsed" ->
                format.customTypes()
                    ? data(
                        recorded,
                        text(
                            fixture,
                            type.endsWith("]") ? "to_json(" + value + ")" : rangeAsJson(value)))
                    : data;
            case "offset-with-seconds" -> {
              String utc =
                  text(
                          fixture,
                          "to_char(" + value + " AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS')")
                      .toString();
              yield data.replaceFirst(
                  "\\d{4}-\\d\\d-\\d\\d.[\\d:]{8}",
                  format.isoTimestamps() ? utc.replace(' ', 'T') : utc);
            }
            default -> throw new AssertionError("No better value is known for " + defect);
          };
    }
    return data;
  }

  private static String rangeAsJson(String range) {
    return """
    (SELECT to_json(bounds) FROM (SELECT lower(r), upper(r),
       (NOT lower_inc(r))::int AS lower_exclusive, (NOT upper_inc(r))::int AS upper_exclusive
     FROM (SELECT %s AS r) one) bounds)
    """
        .formatted(range);
  }

  private static Value text(SourceFixture fixture, String expression) {
    return Value.Text.of(
        fixture
            .database
            .jdbc()
            .sql("SELECT (" + expression + ")::text")
            .query(String.class)
            .single());
  }

  private static String data(JsonNode recorded, Value value) {
    var out =
        new JsonWriter(64).raw('{').string("id").raw(':').string(recorded.get("id").asString());
    if (!(value instanceof Value.Blob)) {
      out.raw(',').string("v").raw(':').value(value);
    }
    return out.raw('}').toString();
  }

  private static String typeOf(Value value) {
    return switch (value) {
      case Value.Null _ -> "null";
      case Value.Int _ -> "integer";
      case Value.Real _ -> "real";
      case Value.Text _ -> "text";
      case Value.Blob _ -> "blob";
      case Value.PostgresValue other -> throw new AssertionError(other);
    };
  }

  private static ValueFormat format(JsonNode config) {
    String yaml = "config: " + config + "\nstreams: {}";
    return PlanCompiler.compile(yaml, "public").plan().eventSql().options().format();
  }
}

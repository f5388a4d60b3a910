package dev.sluice.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.sluice.plan.ValueFormat;
import dev.sluice.source.SourceException;
import dev.sluice.source.SourceRow;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.postgres.PgType.Scalar;
import dev.sluice.sql.EvaluationException;
import dev.sluice.sql.Value;
import dev.sluice.testing.Fuzz;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SourceFuzzTest {
  private static final String RELATION =
      "52 00000001 7000 7400 64 0002 01 6100 00000017 ffffffff 00 6200 00000019 ffffffff";

  private static byte[] hex(String spaced) {
    return HexFormat.of().parseHex(spaced.replace(" ", ""));
  }

  @Test
  void pgoutput() {
    String insert = "49 00000001 4e 0002 74 00000001 37 6e";
    List<byte[]> messages =
        Stream.of(
                RELATION,
                insert,
                "42 0000000000000100 0003000000000000 000002e5",
                "43 00 0000000000000100 0000000000000130 0003000000000000",
                "55 00000001 4e 0002 74 00000001 37 75",
                "55 00000001 4f 0002 74 00000001 37 74 00000002 6162 4e 0002 74 00000001 38 75",
                "44 00000001 4b 0002 74 00000001 37 6e",
                "54 00000001 00 00000001")
            .map(SourceFuzzTest::hex)
            .toList();
    Fuzz.bytes(
        messages,
        5000,
        SourceException.class,
        message -> {
          var parser = new PgOutput();
          parser.parse(ByteBuffer.wrap(hex(RELATION)));
          if (parser.parse(ByteBuffer.wrap(message)) instanceof StreamEvent.RowChange change) {
            Stream.of(change.before(), change.after())
                .filter(Objects::nonNull)
                .forEach(row -> {
                  assertThat(row.columnCount()).isEqualTo(change.table().columns().size());
                  assertWithinItsBuffer(row);
                });
          }
        });
  }

  @Test
  void copyLines() {
    List<byte[]> lines =
        Stream.of("1\t\\N\tplain text of some length\n", "\ta\\tb\\\\c\\n\t\\N\n")
            .map(line -> line.getBytes(UTF_8))
            .toList();
    Fuzz.bytes(
        lines,
        5000,
        SourceException.class,
        line -> {
          String text = new String(line, UTF_8);
          assertWithinItsBuffer(CopyLine.parse(line, new int[] {0, 1, 2}, new int[6]));
          assertThat(text.replaceAll("(?s)\\\\.", "").split("\t", -1)).hasSize(3);
        });
  }

  private static void assertWithinItsBuffer(SourceRow row) {
    for (int column = 0; column < row.columnCount(); column++) {
      assertThat(row.length(column))
          .isBetween(SourceRow.OMITTED, row.buffer().length - row.offset(column));
    }
  }

  static Stream<Arguments> values() {
    var instants = new PgType.Range(Scalar.TIMESTAMPTZ);
    var composite =
        new PgType.Composite(
            List.of(
                new PgType.Field("n", Scalar.INTEGER),
                new PgType.Field("b", new PgType.Array(Scalar.BYTEA, ',', false)),
                new PgType.Field("t", Scalar.OTHER)));
    return Stream.of(
        arguments(Scalar.BOOLEAN, List.of("t", "f")),
        arguments(Scalar.INTEGER, List.of("7", "-9223372036854775808")),
        arguments(Scalar.FLOAT, List.of("-1.5e-07", "Infinity", "NaN")),
        arguments(Scalar.BYTEA, List.of("\\x", "\\x00ff")),
        arguments(Scalar.LSN, List.of("16/B374D848")),
        arguments(Scalar.TIME, List.of("10:15:30.12", "24:00:00")),
        arguments(
            Scalar.TIMESTAMP,
            List.of("2027-01-04 10:15:30", "-infinity", "0044-03-15 12:00:00.5 BC")),
        arguments(
            Scalar.TIMESTAMPTZ,
            List.of("2027-01-04 10:15:30.123456+00", "12027-01-04 10:15:30+00")),
        arguments(
            new PgType.Array(Scalar.DATE, ',', false),
            List.of("[0:1]={{2027-01-04},{NULL}}", "{infinity,\"0044-03-15 BC\"}")),
        arguments(
            new PgType.Array(composite, ',', true),
            List.of("{\"(1,\\\"{\\\"\\\"\\\\\\\\\\\\\\\\x00\\\"\\\"}\\\",a)\",\"(,,)\"}")),
        arguments(
            new PgType.Multirange(instants),
            List.of("{[\"2027-01-04 10:15:30+00\",),(,infinity]}")));
  }

  /** A value is a slice of its row, and what lies around it must not show. */
  @ParameterizedTest
  @MethodSource
  void values(PgType type, List<String> samples) {
    List<ValueReader> readers =
        List.of(
            ValueReader.of(type, new ValueFormat(true, 6, true)),
            ValueReader.of(type, new ValueFormat(false, 0, true)));
    for (ValueReader reader : readers) {
      samples.forEach(sample -> read(reader, sample, ""));
      Fuzz.text(
          samples,
          1000,
          EvaluationException.class,
          text ->
              assertThat(read(reader, text, "y 1/2 }\"-t ".repeat(2)))
                  .isEqualTo(read(reader, text, "")));
    }
  }

  @Test
  void instantsInADatabasesZone() {
    var reader = new ZonedText(ZoneId.of("Asia/Kolkata"));
    Fuzz.text(
        List.of("[\"2027-01-04 10:15:30.5+00\",\"1800-12-31 23:59:59+00\")"),
        3000,
        EvaluationException.class,
        text -> read(reader, text, ""));
  }

  private static Value read(ValueReader reader, String text, String around) {
    return reader.read(
        (around + text + around).getBytes(UTF_8), around.length(), text.getBytes(UTF_8).length);
  }
}

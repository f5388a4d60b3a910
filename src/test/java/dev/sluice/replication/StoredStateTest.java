package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.TableName;
import dev.sluice.source.Imprint;
import dev.sluice.source.TableShape;
import dev.sluice.store.StoreKey;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What replication has stored must open in every later release. These are its forms. */
class StoredStateTest {
  private static final HexFormat HEX = HexFormat.of();
  private static final StoreKey KEY = StoreKey.of(7, "[1]".getBytes(UTF_8));

  static Stream<Arguments> documents() {
    var shape =
        new TableShape(
            16400,
            new TableName("public", "t"),
            List.of(new TableShape.Column("id", 23)),
            List.of("id"));
    return Stream.of(
        Arguments.of(
            new Registry.Document(9, 1, 5),
            """
            {"lastId":9,"activeLayout":1,"nextLayout":5}\
            """),
        Arguments.of(
            new Layout(
                5,
                2,
                1,
                List.of(new StoredFamily(2, "notes", 0, List.of(new StoredFamily.Member(3, 0)))),
                List.of(6),
                List.of(7)),
            """
            {"id":5,"version":2,"generation":1,"families":[{"id":2,"name":"notes","planFamily":0,\
            "members":[{"definition":3,"index":0}]}],"lookups":[6],"events":[7]}\
            """),
        Arguments.of(
            new TrackedTable.Document(
                4,
                new TableName("public", "p"),
                shape,
                List.of("id"),
                new Imprint("r", "c", List.of("w")),
                new ReadTerms("id > 0", 1),
                TrackedTable.Stage.CURRENT,
                List.of(3),
                List.of(6),
                List.of(),
                List.of(""),
                true),
            """
            {"id":4,"name":{"schema":"public","name":"p"},\
            "shape":{"sourceId":16400,"name":{"schema":"public","name":"t"},\
            "columns":[{"name":"id","typeId":23}],"identityColumns":["id"]},"key":["id"],\
            "imprint":{"revision":"r","continuity":"c","witnesses":["w"]},\
            "terms":{"filter":"id > 0","generation":1},"stage":"CURRENT","filled":[3],"filling":[6],\
            "retracting":[],"cursors":[""],"fitted":true}\
            """),
        Arguments.of(
            new Garbage(
                80,
                List.of(2),
                List.of(new Garbage.Sweep(4, Set.of(3), Set.of(6))),
                List.of(1),
                List.of(KEY.bytes())),
            """
            {"op":80,"owners":[2],"sweeps":[{"table":4,"retired":[3],"filled":[6]}],"layouts":[1],\
            "buckets":["AAAABwBbMV0="]}\
            """));
  }

  @ParameterizedTest
  @MethodSource("documents")
  void documentKeepsItsForm(Record document, String json) {
    assertThat(Documents.write(document)).isEqualTo(json);
    assertThat(Documents.read(json, document.getClass()))
        .usingRecursiveComparison()
        .isEqualTo(document);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          1,  0,   a,                                    000800000007005b315d0261
          -2, 0,   '',                                   01fffffffe0800000007005b315d01
          1,  300, a,                                    020800000007005b315d0261ac02
          1,  0,   00112233-4455-6677-8899-aabbccddeeff, 000800000007005b315d0000112233445566778899aabbccddeeff
          """)
  void rowEntryKeepsItsForm(int copies, long fromOp, String value, String hex) {
    var entry = new RowEntry(copies, List.of(new Placement(KEY, value.getBytes(UTF_8), fromOp)));
    assertThat(HEX.formatHex(entry.encode())).isEqualTo(hex);
    assertThat(RowEntry.decode(HEX.parseHex(hex))).usingRecursiveComparison().isEqualTo(entry);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "00112233-4455-6677-8899-AABBCCDDEEFF",
        "00112233-4455-6677-8899+aabbccddeeff",
        "00112233-4455-6677-8899-aabbccddeefg"
      })
  void idThatOnlyResemblesAUuidComesBackUnchanged(String id) {
    var entry = new RowEntry(1, List.of(new Placement(KEY, id.getBytes(UTF_8), 0)));
    assertThat(RowEntry.decode(entry.encode())).isEqualTo(entry);
  }
}

package dev.sluice.source.postgres;

import static dev.sluice.source.postgres.SourceFixture.id;
import static dev.sluice.source.postgres.SourceFixture.text;
import static dev.sluice.source.postgres.SourceFixture.written;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.plan.ValueFormat;
import dev.sluice.source.FetchedRows;
import dev.sluice.source.ReadEstimate;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.SourceRow;
import dev.sluice.source.TableScan;
import dev.sluice.source.TableShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WrittenFilterTest {
  @AutoClose private final SourceFixture fixture = new SourceFixture();
  private TableShape table;

  @BeforeEach
  void createTable() {
    fixture.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, n int, note text, tags jsonb); CREATE SEQUENCE counter;
        INSERT INTO t VALUES (1, 0, 'a:b$1', '{"x": 1}'), (2, NULL, 'secret', '{}'), (3, 2, '100%', '["x"]')
        """);
    table = fixture.shape("t");
  }

  private FetchedRows fetch(List<SourceRow> keys, String filter) {
    return fixture.source.fetch(table, List.of("id"), keys, filter, 1000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id = 1 OR id = 3",
        "tags ? 'x'",
        "tags ?| ARRAY['x', 'y']",
        "n % 2 = 0",
        "note LIKE '%\\%' OR note = 'a:b$1'",
        "note::text <> $q$secret$q$",
        "n >= 0 -- it's not (for; $1 ?",
        "/* ) */ t.n IS NOT NULL",
        "id IN (SELECT id FROM t WHERE n < 5)",
        "note <> '{fn now()}' AND note <> E'\\163ecret'"
      })
  void worksAsWrittenInEveryKindOfRead(String sql) {
    assertThat(fixture.ids(table, written(sql))).containsExactly(1, 3);
    List<Integer> scanned = new ArrayList<>();
    try (TableScan scan = fixture.source.openScan(table, written(sql))) {
      scan.read(row -> scanned.add(id(row)));
    }
    assertThat(scanned).containsExactly(1, 3);
    assertThat(fetch(fixture.rows("t"), sql).versions())
        .extracting(FetchedRows.Version::excluded)
        .containsExactly(false, true, false);
    assertThat(((ReadEstimate.Accepted) fixture.source.estimate(table, written(sql))).predicate())
        .contains(sql);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          missing = 1            | column "missing" does not exist
          n + 1                  | must be type boolean
          n = 'many'             | invalid input syntax
          n = 1, n = 2           | must be type boolean
          count(*) > 0           | aggregate
          n = $1                 | parameters
          nextval('counter') > 0 | read-only transaction
          1 / n > 0              | 22012
          """)
  void isRejectedInTheSourcesWords(String sql, String reason) {
    assertThat(((ReadEstimate.Rejected) fixture.source.estimate(table, written(sql))).reason())
        .contains(reason);
  }

  @Test
  void failureOnARowDoesNotQuoteItOrStopAFetch() {
    String sql = "id = 2 AND note::int > 0";
    assertThatThrownBy(() -> fixture.ids(table, written(sql)))
        .hasMessageContaining("22P02")
        .hasMessageNotContaining("secret")
        .hasNoCause();
    assertThat(fetch(fixture.rows("t"), sql).versions())
        .hasSize(3)
        .noneMatch(FetchedRows.Version::excluded);
  }

  @Test
  void cannotChangeHowLaterReadsPrintValues() {
    fixture.ids(table, written("set_config('TimeZone', 'Asia/Tokyo', false) <> ''"));
    assertThat(fixture.ids(table, written("current_setting('TimeZone') = 'UTC'"))).hasSize(3);
  }

  @Test
  void fetchTellsGoneFromExcluded() {
    List<SourceRow> keys = fixture.rows("t");
    fixture.execute("DELETE FROM t WHERE id = 1");
    assertThat(fetch(keys, "id = 3").versions())
        .extracting(version -> text(version.row()) + " " + version.excluded())
        .containsExactly("- false", "2|<null>|secret|{} true", "3|2|100%|[\"x\"] false");
  }

  @Test
  void unreadColumnsAreNotNull() {
    List<SourceRow> rows = new ArrayList<>();
    fixture.read(
        table,
        new ReadFilter("n IS NULL", ReadFilter.EVERYTHING.rowFilters(), Set.of("id", "note")),
        null,
        rows::add);
    SourceRow row = rows.getFirst();
    assertThat(text(row, 2)).isEqualTo("secret");
    assertThat(row.length(1)).isEqualTo(SourceRow.UNREAD);
    assertThat(row.hasOmitted()).isFalse();
    var decoder = fixture.source.decoder(table, new ValueFormat(true, 6, true));
    assertThatThrownBy(() -> decoder.apply(row).get(1)).isInstanceOf(IllegalStateException.class);
  }
}

package dev.sluice.source.postgres;

import static dev.sluice.source.ReadFilter.EVERYTHING;
import static dev.sluice.source.postgres.SourceFixture.id;
import static dev.sluice.source.postgres.SourceFixture.written;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.source.ChunkEnd;
import dev.sluice.source.ReadEstimate;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.TableShape;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How much of a table of many chunks is visited. */
class SelectiveReadTest {
  private static final String OPEN = "NOT archived";

  @AutoClose private final SourceFixture fixture = new SourceFixture();
  private TableShape table;

  @BeforeEach
  void createTable() {
    fixture.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, archived bool, at timestamptz) WITH (fillfactor = 10, autovacuum_enabled = off);
        INSERT INTO t SELECT n, n / 100 % 50 <> 0, now() - n * interval '1 hour' FROM generate_series(1, 150000) n;
        ANALYZE t
        """);
    table = fixture.shape("t");
  }

  private ReadEstimate.Accepted estimate(String sql) {
    return (ReadEstimate.Accepted) fixture.source.estimate(table, written(sql));
  }

  @Test
  void rareRowsNeedFewerChunksButNeverOneUnboundedChunk() {
    ChunkEnd first = fixture.source.readChunk(table, written("id + 0 < 0"), null, _ -> {});
    assertThat(first.fraction()).isBetween(0.05, 0.2);
    assertThat(fixture.read(table, written(OPEN), null, _ -> {}))
        .isLessThan(fixture.read(table, null, _ -> {}));
    assertThat(fixture.ids(table, written(OPEN)))
        .isEqualTo(fixture.ids("SELECT id FROM t WHERE " + OPEN));
  }

  @Test
  void suggestedIndexIsAcceptedAndThenUsed() {
    for (String sql : List.of(OPEN + " -- few", "at > now() - interval '90 days'")) {
      ReadEstimate.Accepted before = estimate(sql);
      assertThat(before.indexes()).isEmpty();
      assertThat(before.rowsRead()).isEqualTo(150_000);
      assertThat(before.rowsKept()).isBetween(1000L, 5000L);
      assertThat(before.indexStatements())
          .singleElement()
          .asString()
          .startsWith("CREATE INDEX CONCURRENTLY");
      fixture.execute(before.indexStatements().getFirst());

      ReadEstimate.Accepted after = estimate(sql);
      assertThat(after.indexes()).hasSize(1);
      assertThat(after.rowsRead()).isEqualTo(after.rowsKept());
      assertThat(after.indexStatements()).isEmpty();
      assertThat(fixture.read(table, written(sql), null, _ -> {})).isOne();
      assertThat(fixture.ids(table, written(sql)))
          .isEqualTo(fixture.ids("SELECT id FROM t WHERE " + sql + "\n"));
    }
    assertThat(estimate("archived").indexStatements()).isEmpty();
    assertThat(estimate("id + 0 = pg_backend_pid()").indexStatements()).isEmpty();
  }

  @Test
  void readByIndexIsChunkedAndGoesOnInAnotherProcessWithOrWithoutIt() {
    ReadFilter filter = written("id BETWEEN 50001 AND 60000");
    List<Integer> first = new ArrayList<>();
    String cursor = fixture.source.readChunk(table, filter, null, row -> first.add(id(row))).next();
    assertThat(first).hasSizeBetween(4096, 4200);
    fixture.execute("DELETE FROM t WHERE id = 59000");
    fixture.execute("VACUUM t");
    fixture.execute("INSERT INTO t SELECT -n FROM generate_series(1, 10) n");

    for (String change : List.of("SELECT 1", "ALTER TABLE t DROP CONSTRAINT t_pkey")) {
      fixture.execute(change);
      List<Integer> ids = new ArrayList<>(first);
      try (var restarted = new PostgresSource(fixture.database::dataSource, 3)) {
        for (String next = cursor; next != null; ) {
          next = restarted.readChunk(table, filter, next, row -> ids.add(id(row))).next();
        }
      }
      assertThat(ids).isEqualTo(fixture.ids("SELECT id FROM t WHERE " + filter.sql()));
    }
  }

  @Test
  void laterReadDoesNotUseTheAddressesOfAnEarlierOne() {
    ReadFilter filter = written("id < 3");
    assertThat(fixture.ids(table, filter)).containsExactly(1, 2);
    fixture.execute("INSERT INTO t VALUES (0)");
    assertThat(fixture.ids(table, filter)).containsExactly(0, 1, 2);
  }

  @Test
  void indexThatProvesSlowIsGivenUp() {
    fixture.execute(
        """
        CREATE FUNCTION slow_while_listing() RETURNS bool LANGUAGE sql AS
        $$ SELECT CASE WHEN current_query() NOT LIKE 'FETCH%' THEN true ELSE pg_sleep(60) IS NULL END $$
        """);
    ReadFilter filter = written("id < 3 AND slow_while_listing()");
    assertThat(estimate(filter.sql()).indexes()).containsExactly("t_pkey");
    assertThat(fixture.ids(table, filter)).containsExactly(1, 2);
  }

  @Test
  void sharesCoverTheTableOnceAndCanBeReadAtOnce() {
    List<String> cursors = fixture.source.split(table, fixture.source.maxConcurrentReads());
    assertThat(cursors).hasSize(3);
    for (ReadFilter filter : List.of(EVERYTHING, written("id BETWEEN 45000 AND 55000"))) {
      List<Integer> ids =
          cursors.parallelStream()
              .flatMap(cursor -> {
                List<Integer> share = new ArrayList<>();
                fixture.read(table, filter, cursor, row -> share.add(id(row)));
                return share.stream();
              })
              .toList();
      assertThat(ids).isNotEmpty().isEqualTo(fixture.ids(table, filter));
    }
    fixture.execute("TRUNCATE t");
    assertThat(fixture.source.split(table, 3))
        .singleElement()
        .satisfies(cursor ->
            assertThat(fixture.source.readChunk(table, EVERYTHING, cursor, _ -> {}))
                .isEqualTo(new ChunkEnd(null, 1)));
  }
}

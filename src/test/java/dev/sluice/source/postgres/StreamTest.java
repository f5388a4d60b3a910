package dev.sluice.source.postgres;

import static dev.sluice.source.ReadFilter.EVERYTHING;
import static dev.sluice.source.postgres.SourceFixture.only;
import static dev.sluice.source.postgres.SourceFixture.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sluice.source.ChangeStream;
import dev.sluice.source.SourceException;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.TableScan;
import dev.sluice.testing.Polls;
import dev.sluice.testing.TestPostgres;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StreamTest {
  private static final String LARGE = "x".repeat(5000);

  @AutoClose private final SourceFixture fixture = new SourceFixture();

  @BeforeEach
  void createTable() {
    fixture.execute(
        "CREATE TABLE t (id text PRIMARY KEY, n int, body text); ALTER TABLE t ALTER body SET STORAGE EXTERNAL");
  }

  private List<String> changes() {
    return fixture.changes().stream()
        .map(change ->
            (text(change.before()) + " > " + text(change.after())).replace(LARGE, "LARGE"))
        .toList();
  }

  private long confirmed() {
    return fixture.number(
        "SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE slot_name = '"
            + fixture.slot
            + "'");
  }

  @Test
  void changesNameTheOldRowAndTellOmittedFromNull() {
    fixture.startStream();
    fixture.execute(
        """
        INSERT INTO t VALUES ('a', NULL, '%s'); UPDATE t SET n = 1; UPDATE t SET id = 'b';
        ALTER TABLE t REPLICA IDENTITY FULL; UPDATE t SET n = NULL;
        ALTER TABLE t REPLICA IDENTITY DEFAULT; DELETE FROM t
        """
            .formatted(LARGE));
    assertThat(changes())
        .containsExactly(
            "- > a|<null>|LARGE",
            "a|1|<omitted> > a|1|<omitted>",
            "a|<omitted>|<omitted> > b|1|<omitted>",
            "b|1|LARGE > b|<null>|LARGE",
            "b|<omitted>|<omitted> > -");
  }

  @Test
  void keyStoredOutOfLineIsStillInTheNewRow() {
    fixture.execute(
        "ALTER TABLE t ALTER id SET STORAGE EXTERNAL; INSERT INTO t VALUES (repeat('k', 2500), 1)");
    fixture.startStream();
    fixture.execute("UPDATE t SET n = 2");
    assertThat(text(fixture.changes().getFirst().after()))
        .isEqualTo("k".repeat(2500) + "|2|<null>");
  }

  @Test
  void truncateNamesEveryTable() {
    fixture.execute("CREATE TABLE u (id text REFERENCES t)");
    fixture.startStream();
    fixture.execute("TRUNCATE t CASCADE");
    assertThat(only(StreamEvent.Truncate.class, fixture.events()).getFirst().tables())
        .containsExactlyInAnyOrder(fixture.shape("t"), fixture.shape("u"));
  }

  @Test
  void transactionsComeInCommitOrderAndANewReaderGoesOnAfterOne() throws Exception {
    fixture.startStream();
    try (Connection slow = fixture.begin("INSERT INTO t VALUES ('slow')")) {
      fixture.execute("INSERT INTO t VALUES ('quick')");
      slow.commit();
    }
    List<StreamEvent> events = fixture.events();
    assertThat(only(StreamEvent.RowChange.class, events))
        .extracting(change -> text(change.after(), 0))
        .containsExactly("quick", "slow");
    StreamEvent.Begin begin = only(StreamEvent.Begin.class, events).getFirst();
    long end = only(StreamEvent.Commit.class, events).getFirst().position();
    assertThat(begin.transactionId())
        .isEqualTo(fixture.number("SELECT xmin::text::bigint FROM t WHERE id = 'quick'"));
    assertThat(begin.commitPosition()).isLessThan(end);
    assertThat(Duration.between(begin.committedAt(), Instant.now()).abs())
        .isLessThan(Duration.ofHours(1));

    fixture.streamFrom(end);
    assertThat(changes()).containsExactly("- > slow|<null>|<null>");
  }

  @Test
  void slotMovesOnlyWhenToldEvenWhileNobodyPolls() {
    long start = fixture.source.createSlot(fixture.slot);
    ChangeStream stream = fixture.streamFrom(start);
    fixture.execute("INSERT INTO t VALUES ('a')");
    long end = ((StreamEvent.Commit) fixture.events().getLast()).position();
    fixture.execute("CREATE TABLE unrelated ()");
    await()
        .pollInterval(Duration.ofMillis(1))
        .until(
            () -> stream.poll() instanceof StreamEvent.Heartbeat(long position) && position > end);
    long lastReply = lastReply();
    await().until(() -> lastReply() > lastReply);
    assertThat(confirmed()).isEqualTo(start);

    stream.confirm(end);
    await().until(() -> confirmed() == end);
    assertThat(fixture.source.findGap(fixture.slot, end)).isEmpty();
    assertThat(fixture.source.findGap(fixture.slot, start).orElseThrow()).contains("moved past");
  }

  private long lastReply() {
    return fixture.number(
        """
        SELECT coalesce(extract(epoch FROM reply_time) * 1000000, 0)::bigint
        FROM pg_stat_replication JOIN pg_replication_slots ON active_pid = pid WHERE slot_name = '%s'
        """
            .formatted(fixture.slot));
  }

  @Test
  void statusMessagesGoOnWhileTheSourceCannotSend() {
    fixture.startStream();
    fixture.execute(
        "INSERT INTO t SELECT n, n, repeat('x', 1000) FROM generate_series(1, 30000) n");
    await()
        .until(() ->
            fixture.number(
                    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'WalSenderWriteData'")
                == 1);
    long lastReply = lastReply();
    await().until(() -> lastReply() > lastReply);
    assertThat(fixture.changes()).hasSize(30000);
  }

  @Test
  void formerReaderFailsOnceAnotherTakesTheSlot() {
    long start = fixture.source.createSlot(fixture.slot);
    try (ChangeStream former = fixture.source.stream(fixture.slot, start)) {
      fixture.streamFrom(start);
      await()
          .untilAsserted(
              () -> assertThatThrownBy(former::poll).isInstanceOf(SourceException.class));
    }
    fixture.execute("INSERT INTO t VALUES ('a')");
    assertThat(changes()).hasSize(1);
  }

  @Test
  void missingSlotAndRewoundSourceAreGaps() {
    assertThat(fixture.source.findGap(fixture.slot, 1).orElseThrow()).contains("does not exist");
    long start = fixture.source.createSlot(fixture.slot);
    assertThat(fixture.source.findGap(fixture.slot, start + (1L << 40)).orElseThrow())
        .contains("earlier state");
    try (var other = new SourceFixture()) {
      assertThat(other.source.findGap(fixture.slot, start).orElseThrow())
          .contains("another database");
    }
  }

  @Test
  void changeMadeWithoutThePublicationIsAGap() {
    assumeTrue(
        fixture.database.majorVersion() < 18,
        "Later versions skip it, and only the catalog tells.");
    long start = fixture.source.createSlot(fixture.slot);
    fixture.execute("DROP PUBLICATION powersync");
    fixture.execute("INSERT INTO t VALUES ('a')");
    fixture.execute("CREATE PUBLICATION powersync FOR ALL TABLES");
    fixture.streamFrom(start);
    assertThatThrownBy(fixture::events).isInstanceOf(SourceException.class);
    assertThat(fixture.source.findGap(fixture.slot, start).orElseThrow()).contains("publication");

    long restart = fixture.source.createSlot(fixture.slot);
    assertThat(fixture.source.findGap(fixture.slot, restart)).isEmpty();
    fixture.streamFrom(restart);
    fixture.execute("INSERT INTO t VALUES ('b')");
    assertThat(changes()).hasSize(1);
  }

  @Test
  void invalidatedSlotIsAGap() {
    try (var server = TestPostgres.startOwn(Map.of("max_slot_wal_keep_size", "1MB"));
        var own = new SourceFixture(server)) {
      long start = own.source.createSlot(own.slot);
      for (int i = 0; i < 3; i++) {
        own.source.mark();
        own.execute("SELECT pg_switch_wal(); CHECKPOINT");
      }
      assertThat(own.source.findGap(own.slot, start).orElseThrow())
          .contains("max_slot_wal_keep_size");
    }
  }

  @Test
  void visibilityUsesTheStreamsIdsAfterTheyHaveWrapped() throws Exception {
    try (var server = TestPostgres.startOwn(Map.of())) {
      server.setTransactionEpoch(3);
      try (var own = new SourceFixture(server)) {
        own.execute("CREATE TABLE t (id int)");
        own.startStream();
        try (Connection open = own.begin("INSERT INTO t VALUES (1)")) {
          long id =
              own.number("SELECT pg_snapshot_xmin(pg_current_snapshot())::text::bigint")
                  - (3L << 32);
          own.execute("INSERT INTO t VALUES (2)");
          var waiting = CompletableFuture.runAsync(() -> own.source.awaitVisible(new long[] {id}));
          try (TableScan scan = own.source.openScan(own.shape("t"), EVERYTHING)) {
            Polls.await(own.database, "SELECT pg_current_snapshot()");
            assertThat(waiting).isNotDone();
            open.commit();
            waiting.join();
            assertThat(only(StreamEvent.Begin.class, own.events()))
                .extracting(begin -> scan.visibility().sees(begin.transactionId()))
                .containsExactly(true, false, false);
          }
        }
      }
    }
  }
}

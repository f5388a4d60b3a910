package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.replication.ReplicationStatus.State;
import dev.sluice.store.Batch;
import dev.sluice.store.Store;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.StoreKind;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(StoreKind.class)
class RecoveryTest {
  private static final String ORDERS = "SELECT * FROM orders";

  @AutoClose private final Rig rig;

  RecoveryTest(StoreKind kind) {
    rig = new Rig(kind);
  }

  @BeforeEach
  void createTable() {
    rig.app.execute("CREATE TABLE orders (id int PRIMARY KEY, item text)");
  }

  @Test
  void slotNeverPassesACommitThatIsNotStored() {
    rig.serve(ORDERS);
    var holding = new Semaphore(0);
    var release = new Semaphore(0);
    rig.hooks.before(
        "commit",
        () -> {
          holding.release();
          release.acquireUninterruptibly();
          Hooks.CRASH.run();
        });
    long insertedAt =
        rig.app
            .jdbc()
            .sql(
                "INSERT INTO orders VALUES (1, 'tea') RETURNING pg_current_wal_insert_lsn() - '0/0'")
            .query(Long.class)
            .single();
    holding.acquireUninterruptibly();

    // Unrelated WAL brings keep-alives with later positions, and each status reply could confirm
    // one.
    Set<String> replies = new HashSet<>();
    try (TestDatabase elsewhere = TestPostgres.shared().newDatabase()) {
      Rig.eventually(() -> {
        elsewhere.execute("CREATE TEMPORARY TABLE noise AS SELECT 1");
        replies.add(
            slot(
                "(SELECT reply_time FROM pg_stat_replication WHERE pid = active_pid)::text",
                String.class));
        assertThat(replies).hasSizeGreaterThan(3);
      });
    }
    assertThat(slot("confirmed_flush_lsn - '0/0'", Long.class)).isLessThan(insertedAt);

    rig.hooks.clear();
    release.release();
    assertThat(rig.rows("ann")).containsExactly("orders {\"id\":1,\"item\":\"tea\"}");
  }

  @Test
  void aBatchSeesTheRowStateOfOneThatIsNotStoredYet() {
    rig.serve(
        "SELECT id, item, '"
            + "x".repeat(700)
            + "' AS note FROM orders WHERE item = auth.user_id()");
    // The writer builds ahead only while more is queued.
    rig.hooks.before("rowStates", Hooks.at(1, new Backlog(rig)::await));
    var reads = new AtomicInteger();
    rig.hooks.after("rowStates", reads::incrementAndGet);
    // Each batch but the last is stored only when the next has read its row state.
    List<Long> overtaken = new CopyOnWriteArrayList<>();
    rig.hooks.watch(
        "commit",
        batch -> {
          long statement = ((Batch) batch).progress().partialChanges() / Rig.BATCH_CHANGES;
          if (statement > 1) {
            Rig.eventually(() -> assertThat(reads).hasValueGreaterThan((int) statement));
            overtaken.add(statement);
          }
        });

    // Each statement is one batch.
    rig.app.execute(
        """
        BEGIN;
        INSERT INTO orders SELECT n, 'ann' FROM generate_series(1, %d) n;
        UPDATE orders SET item = 'bob';
        UPDATE orders SET item = 'cat';
        UPDATE orders SET item = CASE WHEN id > 2 THEN 'cat' END;
        UPDATE orders SET item = 'cat';
        UPDATE orders SET item = 'dan';
        COMMIT
        """
            .formatted(Rig.BATCH_CHANGES));

    assertThat(rig.rows("dan")).hasSize(Rig.BATCH_CHANGES);
    assertThat(List.of("ann", "bob", "cat"))
        .allSatisfy(user -> assertThat(rig.rows(user)).isEmpty());
    // A table's first inserts read row state too.
    assertThat(reads).as("one read for each statement").hasValue(6);
    assertThat(overtaken).containsExactly(2L, 3L, 4L, 5L);
  }

  @Test
  void aLeaderReplacedWhileStartingLeavesTheSlotAlone() {
    rig.hooks.before("check", rig.storage::takeLeaseForGood);
    try (Replicator replaced = rig.newReplicator(rig.store)) {
      replaced.start();
      Rig.eventually(
          () -> assertThat(replaced.status().state()).isEqualTo(ReplicationStatus.State.STANDBY));
    }
    assertThat(rig.hooks.calls("createSlot")).isZero();
  }

  @Test
  void transactionsStoredButNotConfirmedAreNotAppliedAgain() {
    rig.serve(ORDERS);
    rig.stop();
    rig.app.execute("INSERT INTO orders VALUES (1, 'tea')");
    rig.app.execute("UPDATE orders SET item = 'jam'");
    rig.app.execute("DELETE FROM orders");
    // Every commit is followed by a crash, before the slot hears of it.
    rig.hooks.after("commit", Hooks.CRASH);
    long lastOp = rig.store.progress().lastOp();
    rig.start();
    Rig.eventually(() -> assertThat(rig.store.progress().lastOp()).isEqualTo(lastOp + 3));
    rig.hooks.clear();

    assertThat(rig.rows("ann")).isEmpty();
    assertThat(rig.view.operations("ann", rig.checkpoint())).hasSize(3);
  }

  @Test
  void transactionStoredInPartsIsShownWholeAndOnce() {
    rig.serve(ORDERS);
    var commits = new AtomicInteger();
    rig.hooks.after(
        "commit",
        () -> {
          if (rig.store.progress().partialTransaction() != 0
              && commits.incrementAndGet() % 5 == 0) {
            Hooks.CRASH.run();
          }
        });
    rig.app.execute("INSERT INTO orders SELECT n, 'tea' FROM generate_series(1, 100) n");

    assertThat(rig.history("ann")).containsExactly(List.of(), rig.expected("orders", ORDERS));
    assertThat(rig.view.operations("ann", rig.checkpoint())).hasSize(100);
    assertThat(commits.get()).isGreaterThan(10);
  }

  @ParameterizedTest
  @ValueSource(ints = {Rig.BATCH_CHANGES - 1, Rig.BATCH_CHANGES, Rig.BATCH_CHANGES + 1})
  void keyChangeAtTheEdgeOfABatchArrivesWithoutALaterWrite(int changes) {
    rig.serve(ORDERS);
    rig.app.execute(
        "INSERT INTO orders SELECT n, 'tea' FROM generate_series(1, %d) n; UPDATE orders SET id = 99 WHERE id = 1"
            .formatted(changes - 1));

    List<String> expected = rig.expected("orders", ORDERS);
    Rig.eventually(() -> assertThat(rig.view.rows("ann", rig.checkpoint())).isEqualTo(expected));
    assertThat(rig.history("ann")).containsExactly(List.of(), expected);
  }

  @Test
  void lostSlotLeadsToARebuildWhileOldDataIsServed() {
    rig.app.execute("INSERT INTO orders VALUES (1, 'tea'), (2, 'jam')");
    rig.serve(ORDERS);
    List<String> before = rig.expected("orders", ORDERS);
    rig.stop();
    rig.dropSlot();
    rig.app.execute("DELETE FROM orders WHERE id = 1; INSERT INTO orders VALUES (3, 'oil')");
    rig.start();

    assertThat(rig.history("ann")).containsExactly(before, rig.expected("orders", ORDERS));
  }

  @Test
  void changesMadeWhileThePublicationWasMissingAreNotLost() {
    rig.app.execute("INSERT INTO orders VALUES (1, 'tea')");
    rig.serve(ORDERS);
    List<String> before = rig.expected("orders", ORDERS);
    rig.app.execute("DROP PUBLICATION powersync");
    rig.app.execute("UPDATE orders SET item = 'jam'");
    Rig.eventually(
        () -> assertThat(rig.status().problems().toString()).contains("CREATE PUBLICATION"));
    rig.app.execute("CREATE PUBLICATION powersync FOR ALL TABLES");

    assertThat(rig.history("ann")).containsExactly(before, rig.expected("orders", ORDERS));
  }

  @Test
  void standbyTakesOverFromALeaderThatHasStalled() {
    rig.serve(ORDERS);
    var release = new Semaphore(0);
    var stalled = new Semaphore(0);
    Runnable stall =
        () -> {
          stalled.release();
          release.acquireUninterruptibly();
        };
    rig.hooks.before("renew", Hooks.at(1, stall));
    rig.hooks.before("commit", Hooks.at(1, stall));
    rig.app.execute("INSERT INTO orders VALUES (1, 'tea')");
    stalled.acquireUninterruptibly(2);

    try (Store other = rig.storage.open();
        Replicator standby = rig.newReplicator(other)) {
      standby.start();
      rig.app.execute("UPDATE orders SET item = 'jam'");
      rig.catchUp();
      release.release(2);
      Rig.eventually(() -> assertThat(rig.status().state()).isEqualTo(State.STANDBY));

      assertThat(rig.rows("ann")).containsExactly("orders {\"id\":1,\"item\":\"jam\"}");
      assertThat(rig.view.operations("ann", rig.checkpoint())).hasSize(2);
    }
  }

  private <T> T slot(String expression, Class<T> type) {
    return rig.app
        .jdbc()
        .sql("SELECT " + expression + " FROM pg_replication_slots WHERE slot_name = ?")
        .param(rig.slot())
        .query(type)
        .single();
  }

  @Test
  void transactionThatMadeATableIsNotShownInPartAfterACrash() {
    rig.app.execute("CREATE TABLE shop_a (id int PRIMARY KEY)");
    rig.serve("SELECT id FROM \"shop_%\"");
    rig.hooks.before("describe", Hooks.CRASH);
    long before = rig.store.progress().lastOp();
    rig.app.execute(
        """
        CREATE TABLE shop_b (id int PRIMARY KEY);
        INSERT INTO shop_a VALUES (1); INSERT INTO shop_b VALUES (2)
        """);
    Rig.eventually(() -> assertThat(rig.store.progress().lastOp()).isGreaterThan(before));
    rig.stop();
    long position = rig.store.progress().position();
    rig.start();
    Rig.eventually(() -> assertThat(rig.store.progress().position()).isGreaterThan(position));
    rig.hooks.clear();

    Rig.eventually(() -> assertThat(rig.rows("ann")).hasSize(2));
    assertThat(rig.history("ann")).noneMatch(rows -> rows.size() == 1);
  }
}

package dev.sluice.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.replication.ManualCompaction;
import dev.sluice.store.BehindHorizonException;
import dev.sluice.store.LogWriter;
import dev.sluice.store.Progress;
import dev.sluice.store.Store;
import dev.sluice.store.StoreKey;
import dev.sluice.store.StoreUnavailableException;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.StoreKind;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import dev.sluice.testing.TestStorage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;

/** A source, a store and two Sluice processes, all of one run's own. */
final class Installation implements AutoCloseable {
  /** The ways in which the store goes back to an earlier state. */
  enum Rewind {
    /** Its records are put back as a lagging standby has them. The lease and connections stay. */
    FAIL_OVER,
    /** The files of its Postgres server are put back from a copy. */
    RESTORE
  }

  private static final Map<String, String> SETTINGS =
      Map.of("autovacuum_naptime", "3s", "shared_buffers", "32MB", "jit", "off");
  private static final String SLOT = "SELECT %s FROM pg_replication_slots WHERE NOT temporary";

  final TestDatabase source;
  final List<Node> nodes;
  private final TestPostgres sourceServer = TestPostgres.startOwn(SETTINGS);

  /** Null for MongoDB, whose one server all tests share. */
  private final TestPostgres storeServer;

  private final TestStorage storage;
  private final Load load;
  private volatile Store store;
  private boolean isRewound;

  Installation(StoreKind kind) {
    source = sourceServer.newDatabase();
    storeServer = kind == StoreKind.POSTGRES ? TestPostgres.startOwn(SETTINGS) : null;
    storage = storeServer == null ? kind.newStorage() : StoreKind.in(storeServer.newDatabase());
    store = storage.open();
    load = Load.on(kind);
    nodes = Stream.generate(() -> new Node(source.uri(), storage.uri())).limit(2).toList();
  }

  List<String> urls() {
    return nodes.stream().map(node -> node.clients.proxy().uri()).toList();
  }

  void restartSource() {
    sourceServer.restart(SETTINGS);
  }

  boolean canRestartStore() {
    return storeServer != null;
  }

  void restartStore() {
    storeServer.restart(SETTINGS);
  }

  /** Returns the action that puts the copy back. */
  Runnable copyStore(Rewind how) {
    if (how == Rewind.FAIL_OVER) {
      return storage.backUp();
    }
    storeServer.backUp();
    return storeServer::restore;
  }

  /** The test's own view of the store is closed meanwhile, or it would tell the processes. */
  synchronized void rewindStore(Runnable putBack, boolean killsProcesses) {
    if (killsProcesses) {
      awaitSlotIsTold();
    }
    isRewound = true;
    store.close();
    if (killsProcesses) {
      nodes.stream().filter(Node::isUp).forEach(node -> node.end("KILL"));
    }
    putBack.run();
  }

  /** Fresh processes can tell only by the slot, which hears of commits five times a second. */
  private void awaitSlotIsTold() {
    long stored =
        SluiceProcess.eventually()
            .ignoreExceptionsMatching(Installation::isOutage)
            .until(() -> store.progress().position(), position -> position != 0);
    SluiceProcess.eventually()
        .ignoreExceptionsMatching(Installation::isOutage)
        .until(() -> confirmedPositions().stream().anyMatch(position -> position >= stored));
  }

  private List<Long> confirmedPositions() {
    return source
        .jdbc()
        .sql(SLOT.formatted("coalesce(confirmed_flush_lsn - '0/0', 0)"))
        .query(Long.class)
        .list();
  }

  synchronized void noteStoreIsLevel() {
    store = storage.open();
    isRewound = false;
  }

  void dropSlot() {
    SluiceProcess.eventually()
        .ignoreExceptionsInstanceOf(DataAccessException.class)
        .untilAsserted(() ->
            source.execute(
                SLOT.formatted("pg_terminate_backend(active_pid, 1000)")
                    + ";"
                    + SLOT.formatted("pg_drop_replication_slot(slot_name)")));
  }

  /** Does what the compact command does, without the cost of starting it. */
  void compact(Dice dice) {
    SluiceProcess.eventually()
        .ignoreExceptionsMatching(e -> isOutage(e) || e instanceof BehindHorizonException)
        .untilAsserted(() -> {
          var compaction = new ManualCompaction(store);
          List<StoreKey> buckets = store.cleaner().bucketsAfter(StoreKey.before(0), 1_000);
          compaction.compact(
              dice.shuffled(buckets).stream().limit(load.bucketsPerCompaction()).toList());
          compaction.pruneLookups();
        });
  }

  /**
   * Clients would not show this fault: Sluice notices a slot that is ahead of the store, and reads
   * every table again.
   */
  synchronized void assertSlotIsNotAheadOfStore() {
    if (isRewound) {
      return;
    }
    unlessOutage(() -> {
      List<Long> confirmed = confirmedPositions();
      long stored = store.progress().position();
      if (stored != 0) {
        assertThat(confirmed)
            .as("the slot's position, which must not be ahead of the store's %d", stored)
            .allMatch(position -> position <= stored);
      }
    });
  }

  /**
   * Takes the lease, if it is the first to find it free, and lets a former leader's write arrive.
   * Clients would seldom show a lack of fencing, because most late writes also collide with the
   * keys of the new leader's. This leader writes nothing.
   */
  void assertFencedOff(Runnable lateWrite) {
    unlessOutage(() -> {
      Optional<LogWriter> lease = Optional.empty();
      for (int attempt = 0; attempt < 100 && lease.isEmpty(); attempt++) {
        LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
        lease = store.tryLead(Duration.ofSeconds(3));
      }
      lease.ifPresent(writer -> {
        try (writer) {
          Progress before = store.progress();
          lateWrite.run();
          LockSupport.parkNanos(Duration.ofMillis(400).toNanos());
          Progress after = store.progress();
          if (writer.renew(store.leaderReport().text())) {
            assertThat(after).as("the progress while another holds the lease").isEqualTo(before);
          }
        }
      });
    });
    lateWrite.run();
  }

  private static void unlessOutage(Runnable check) {
    try {
      check.run();
    } catch (RuntimeException e) {
      if (!isOutage(e)) {
        throw e;
      }
    }
  }

  private static boolean isOutage(Throwable e) {
    return e instanceof DataAccessException || e instanceof StoreUnavailableException;
  }

  @Override
  public void close() {
    nodes.forEach(Node::close);
    store.close();
    sourceServer.close();
    if (storeServer == null) {
      storage.close();
    } else {
      storeServer.close();
    }
  }
}

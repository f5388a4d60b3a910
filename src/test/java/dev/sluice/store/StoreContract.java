package dev.sluice.store;

import static dev.sluice.store.TestBatch.batch;
import static dev.sluice.store.TestBatch.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testing.SluiceProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** What every store must do. Each opened instance stands for one process. */
public abstract class StoreContract {
  protected static final Duration LONG_LEASE = Duration.ofMinutes(10);
  protected static final Duration SHORT_LEASE = Duration.ofMillis(50);

  private static final StoreKey ANN = key(1, "ann");
  private static final StoreKey BOB = key(1, "bob");
  private static final StoreKey TEAMS = key(2, "ann");
  private static final StoreKey ROW = key(3, "row");

  private final List<Store> opened = new CopyOnWriteArrayList<>();
  protected Store store;

  /** Creates an empty database, and returns what opens a store on it. */
  protected abstract Supplier<Store> newDatabase();

  protected abstract void dropDatabase();

  /** Puts the end of the lease in the past. */
  protected abstract void expireLease();

  /** Cuts the stores' notification channels, and keeps them cut while the action runs. */
  protected abstract void withoutNotifications(Runnable action);

  private Supplier<Store> database;

  @BeforeEach
  void openFirstStore() {
    database = newDatabase();
    store = open();
  }

  @AfterEach
  void closeStores() {
    for (Store each : opened) {
      each.close();
    }
    dropDatabase();
  }

  protected final Store open() {
    Store another = database.get();
    opened.add(another);
    return another;
  }

  protected static LogWriter awaitLead(LogStore store) {
    return SluiceProcess.eventually()
        .until(() -> store.tryLead(LONG_LEASE), Optional::isPresent)
        .orElseThrow();
  }

  @Test
  protected void renewingMovesTheEndOfTheLease() {
    LogWriter writer = store.tryLead(LONG_LEASE).orElseThrow();
    expireLease();

    assertThat(writer.renew("")).isTrue();
    assertThat(open().tryLead(LONG_LEASE)).isEmpty();
  }

  /** Gives its tests the lease. */
  abstract class AsLeader {
    LogWriter writer;

    @BeforeEach
    void lead() {
      writer = store.tryLead(LONG_LEASE).orElseThrow();
    }

    Batch commit(TestBatch batch) {
      Batch built = batch.build();
      writer.commit(built);
      return built;
    }
  }

  @Nested
  class Commits extends AsLeader {
    @Test
    void theLastReportOutlivesTheLease() {
      assertThat(store.leaderReport()).isEqualTo(new LeaderReport("", true));
      writer.renew("$failing");
      writer.close();
      assertThat(open().leaderReport()).isEqualTo(new LeaderReport("$failing", false));
    }

    @Test
    void aNewStoreIsEmpty() {
      assertThat(store.progress()).isEqualTo(Progress.NONE);
      assertThat(store.commitsAfter(0, 10)).isEmpty();
      assertThat(store.headers(List.of(ANN), 100)).isEmpty();
      assertThat(store.documents("")).isEmpty();
      assertThat(store.installationId()).matches("[a-z0-9]+").isEqualTo(open().installationId());
    }

    @Test
    void anotherProcessReadsEveryPartOfABatch() {
      Batch batch = commit(everyKindOfRecord(1));
      writer.close();

      Store other = open();
      LogWriter next = awaitLead(other);
      assertThat(other.progress()).isEqualTo(batch.progress());
      assertThat(other.commitsAfter(0, 10)).containsExactly(batch.commit());
      assertThat(other.headers(List.of(ANN), 100)).isEqualTo(batch.commit().chunks());
      assertSameChunks(other.chunks(batch.commit().chunks()), batch.chunks());
      assertThat(valuesAt(other, TEAMS, 100)).containsExactly("red");
      assertThat(entries(next.rowStates(List.of(ROW)))).containsExactlyInAnyOrder("1:a", "2:b");
      assertThat(next.heldValues(List.of(ROW)).get(ROW)).asString(UTF_8).isEqualTo("large");
      assertThat(other.document("table/1")).contains("{}");
    }

    @Test
    void eachKindOfRecordTakesUpRoom() {
      commit(everyKindOfRecord(1));

      StoreSizes sizes = store.sizes();
      assertThat(List.of(sizes.chunks(), sizes.lookups(), sizes.rowState()))
          .allMatch(bytes -> bytes > 0);
    }

    @Test
    void aBatchThatFailsLeavesNothing() {
      StoreKey taken = key(3, "taken");
      Batch first = commit(batch(1).addState(taken, 1, "first"));

      assertThatThrownBy(() -> commit(everyKindOfRecord(2).addState(taken, 1, "again")))
          .isNotInstanceOf(FencedException.class);

      assertNoTraceAfter(first, writer);
      assertThat(commit(everyKindOfRecord(2)).progress()).isEqualTo(store.progress());
    }

    @Test
    void aReaderNeverSeesProgressWithoutItsChunks() {
      int batches = 100;
      var writing =
          CompletableFuture.runAsync(() -> {
            for (int n = 1; n <= batches; n++) {
              commit(batch(n).chunk(ANN, 2L * n, "{}").chunk(BOB, 2L * n + 1, "{}"));
            }
          });
      while (!writing.isDone()) {
        long seen = store.progress().sequence();
        int chunks = store.headers(List.of(ANN, BOB), Long.MAX_VALUE).size();
        assertThat(chunks).isEven().isGreaterThanOrEqualTo((int) (2 * seen));
      }
      writing.join();
      assertThat(store.headers(List.of(ANN, BOB), Long.MAX_VALUE)).hasSize(2 * batches);
    }

    @Test
    void commitsArePagedInOrder() {
      IntStream.rangeClosed(1, 5).forEach(n -> commit(batch(n)));

      assertThat(store.commitsAfter(1, 3)).map(Commit::sequence).containsExactly(2L, 3L, 4L);
      assertThat(store.commitsAfter(5, 3)).isEmpty();
    }

    @Test
    void headersEndAtTheOpIdAskedFor() {
      commit(batch(1).chunk(ANN, 5, "{}", "{}").chunk(BOB, 3, "{}").chunk(ANN, 1, "{}"));
      commit(batch(2).chunk(ANN, 7, "{}", "{}"));

      assertThat(store.headers(List.of(ANN), 7)).map(ChunkHeader::lastOp).containsExactly(1L, 6L);
      assertThat(store.headers(List.of(ANN, BOB, key(9, "ann")), 8)).hasSize(4);
      assertThat(store.headers(List.of(), 8)).isEmpty();
    }

    @Test
    void aChunkThatIsNotStoredIsLeftOut() {
      Batch stored = commit(batch(1).chunk(ANN, 1, "{}", "{}"));
      var headers = new ArrayList<>(stored.commit().chunks());
      headers.addAll(
          batch(2).chunk(BOB, 1, "{}", "{}").chunk(ANN, 2, "{}").build().commit().chunks());

      assertSameChunks(store.chunks(headers), stored.chunks());
      assertThat(store.chunks(List.of())).isEmpty();
    }

    @Test
    void veryLongKeysAndValuesAreKeptApartAndWhole() {
      String common = noise(100_000);
      StoreKey first = key(1, common + "a");
      StoreKey second = key(1, common + "b");
      String large = noise(5_000_000);

      Batch batch =
          commit(
              batch(1)
                  .chunk(first, 1, large)
                  .chunk(second, 2, "{}")
                  .beginLookup(first, common, 3)
                  .addState(first, 1, common)
                  .hold(first, large));

      assertSameChunks(
          store.chunks(store.headers(List.of(first), 9)), batch.chunks().subList(0, 1));
      assertThat(valuesAt(store, first, 9)).containsExactly(common);
      assertThat(valuesAt(store, second, 9)).isEmpty();
      assertThat(entries(writer.rowStates(List.of(first, second)))).containsExactly("1:" + common);
      assertThat(writer.heldValues(List.of(first)).get(first)).asString(UTF_8).isEqualTo(large);
    }

    @Test
    void valuesOfMoreThan16MegabytesAreKeptWhole() {
      String huge = noise(17 << 20);
      byte[] bytes = huge.getBytes(UTF_8);
      ChunkHeader header = batch(1).chunk(ANN, 1, "{}").build().chunks().getFirst().header();
      Batch first = batch(1).beginLookup(TEAMS, huge, 2).build();
      List<StoreKey> touched = Collections.nCopies(180_000, key(2, "k".repeat(90)));
      var commit = new Commit(1, 2, first.commit().checkpoint(), List.of(header), touched);

      writer.commit(
          new Batch(
              first.progress(),
              commit,
              List.of(new Chunk(header, bytes)),
              List.of(),
              List.of(),
              List.of(),
              Map.of(),
              first.addedLookups(),
              List.of(),
              Map.of()));
      commit(batch(2).addState(ROW, 1, huge).hold(ROW, huge).document("huge", huge));
      StoredPlan plan = store.save("é", huge);

      // Compared here, since a failure would print the values.
      assertThat(
              Stream.of(
                  store.chunks(List.of(header)).getFirst().body(),
                  writer.rowStates(List.of(ROW)).getFirst().entry(),
                  writer.heldValues(List.of(ROW)).get(ROW),
                  store.lookups(List.of(TEAMS), 2, 9).get(TEAMS).getFirst(),
                  store.document("huge").orElseThrow().getBytes(UTF_8)))
          .map(read -> Arrays.equals(read, bytes))
          .containsOnly(true);
      assertThat(store.commitsAfter(0, 1).equals(List.of(commit))).isTrue();
      assertThat(store.find(1).equals(Optional.of(plan))).isTrue();
    }

    @Test
    void aReadMayNameTensOfThousandsOfKeys() {
      commit(everyKindOfRecord(1));
      List<StoreKey> keys = new ArrayList<>(List.of(ANN, ROW));
      IntStream.range(0, 21_000).forEach(n -> keys.add(key(9, "k" + n)));
      keys.addAll(List.of(ANN, ROW, TEAMS));

      assertThat(store.headers(keys, 9)).hasSize(1);
      assertThat(store.lookups(keys, 9, 9)).containsOnlyKeys(TEAMS);
      assertThat(writer.rowStates(keys)).hasSize(2);
      assertThat(writer.heldValues(keys)).containsOnlyKeys(ROW);
    }

    @Test
    void documentsAreCountedAndReadInPages() {
      commit(
          batch(1)
              .document("a", "0")
              .document("b/1", "1")
              .document("b/2", "2")
              .document("b/3", "3")
              .document("c", "4"));

      assertThat(store.countDocuments("b/")).isEqualTo(3);
      assertThat(store.documents("b/", "", 2).values()).containsExactly("1", "2");
      assertThat(store.documents("b/", "b/2", 2).values()).containsExactly("3");
    }

    @Test
    void documentsAreReplacedDeletedAndFoundByPlainPrefix() {
      commit(batch(1).document("a_1", "one").document("a_2", "two").document("ab", "other"));
      commit(batch(2).document("a_1", "").document("a_2", "z\0é😀").document("none", ""));

      assertThat(store.documents("a_")).isEqualTo(Map.of("a_2", "z\0é😀"));
      assertThat(store.document("a_1")).isEmpty();
      writer.cleaner().deleteDocument("a_2");
      assertThat(store.documents("")).containsOnlyKeys("ab", Terms.DOCUMENT);
    }
  }

  @Nested
  class RowStates extends AsLeader {
    @Test
    void randomEditsMatchAMap() {
      record Name(StoreKey row, int definition) {}
      var random = new Random(1);
      List<StoreKey> rows = IntStream.range(0, 40).mapToObj(n -> key(3, "r" + n)).toList();
      Map<Name, String> expected = new HashMap<>();
      for (int sequence = 1; sequence <= 30; sequence++) {
        TestBatch batch = batch(sequence);
        for (int n = 0; n < 2 * rows.size(); n++) {
          var name = new Name(rows.get(n / 2), n % 2);
          String entry = "x".repeat(random.nextInt(4));
          int edit = random.nextInt(6);
          if (edit == 0) {
            batch.removeState(name.row(), name.definition());
            expected.remove(name);
          } else if (edit == 1) {
            batch.changeState(name.row(), name.definition(), entry);
            expected.put(name, entry);
          } else if (edit == 2 && expected.putIfAbsent(name, entry) == null) {
            batch.addState(name.row(), name.definition(), entry);
          }
        }
        commit(batch);

        Map<Name, String> stored =
            writer.rowStates(rows).stream()
                .collect(
                    toMap(
                        s -> new Name(s.row(), s.definition()), s -> new String(s.entry(), UTF_8)));
        assertThat(stored).as("after batch %d", sequence).isEqualTo(expected);
      }
    }

    @Test
    void pagesKeepRowsWholeAndStayInTheirTable() {
      commit(
          batch(1)
              .addState(key(2, "z"), 1, "earlier table")
              .addState(key(3, "é"), 1, "last")
              .addState(key(3, "b"), 1, "b")
              .addState(key(3, "b"), 2, "b")
              .addState(key(3, ""), 1, "first")
              .addState(key(4, ""), 1, "later table"));

      List<RowState> page = writer.rowStatesAfter(StoreKey.before(3), 2);
      assertThat(entries(page)).containsExactly("1:first", "1:b", "2:b");
      assertThat(entries(writer.rowStatesAfter(page.getLast().row(), 2))).containsExactly("1:last");
      assertThat(writer.rowStatesAfter(key(3, "é"), 2)).isEmpty();
    }

    @Test
    void heldValuesAreReplacedAndReleased() {
      commit(batch(1).hold(ANN, "one").hold(BOB, "two"));
      commit(batch(2).hold(ANN, "").hold(BOB, "three").hold(ROW, ""));

      Map<StoreKey, byte[]> held = writer.heldValues(List.of(ANN, BOB, ROW));
      assertThat(held).containsOnlyKeys(BOB);
      assertThat(held.get(BOB)).asString(UTF_8).isEqualTo("three");
      assertThat(writer.cleaner().heldRowsAfter(StoreKey.before(BOB.owner()), 9))
          .containsExactly(BOB);
      assertThat(writer.cleaner().heldRowsAfter(BOB, 9)).isEmpty();
    }
  }

  @Nested
  class Lookups extends AsLeader {
    @Test
    void anEntryIsSeenFromItsFirstOpIdUntilItsEnd() {
      commit(batch(1).beginLookup(TEAMS, "red", 10).lookup(TEAMS, "brief", 11, 12));
      commit(batch(2).endLookup(TEAMS, "red", 10, 20).beginLookup(TEAMS, "blue", 21));

      assertThat(valuesAt(store, TEAMS, 9)).isEmpty();
      assertThat(valuesAt(store, TEAMS, 10)).containsExactly("red");
      assertThat(valuesAt(store, TEAMS, 11)).containsExactlyInAnyOrder("red", "brief");
      assertThat(valuesAt(store, TEAMS, 19)).containsExactly("red");
      assertThat(valuesAt(store, TEAMS, 20)).isEmpty();
      assertThat(valuesAt(store, TEAMS, 21)).containsExactly("blue");
    }

    @Test
    void aValueStaysWhileAnyRowGivesIt() {
      commit(batch(1).beginLookup(TEAMS, "red", 1).beginLookup(TEAMS, "red", 2));
      commit(batch(2).endLookup(TEAMS, "red", 1, 3));

      assertThat(valuesAt(store, TEAMS, 3)).containsExactly("red");
    }

    @Test
    void theLimitCountsDistinctPairs() {
      TestBatch batch = batch(1).beginLookup(BOB, "team 0", 1);
      for (int n = 0; n < 5000; n++) {
        batch.beginLookup(ANN, "team " + n / 2000, n + 2);
      }
      commit(batch);

      Map<StoreKey, List<byte[]>> all = store.lookups(List.of(ANN, BOB), 9999, 4);
      assertThat(all.get(ANN)).hasSize(3);
      assertThat(all.get(BOB)).hasSize(1);
      assertThat(store.lookups(List.of(ANN, BOB), 9999, 2).values().stream().flatMap(List::stream))
          .hasSize(2);
    }

    @Test
    void readsBehindTheHorizonAreRefusedEvenIfTheyWouldFindNothing() {
      commit(batch(1).beginLookup(TEAMS, "red", 1).chunk(ANN, 2, "{}"));
      writer.cleaner().raiseHorizon(10);
      writer.cleaner().raiseHorizon(5);

      Store other = open();
      for (StoreKey key : List.of(TEAMS, ANN, BOB)) {
        assertThatThrownBy(() -> other.lookups(List.of(key), 9, 1))
            .isInstanceOf(BehindHorizonException.class);
        assertThatThrownBy(() -> other.headers(List.of(key), 9))
            .isInstanceOf(BehindHorizonException.class);
      }
      assertThat(valuesAt(other, TEAMS, 10)).containsExactly("red");
      assertThat(other.headers(List.of(ANN), 10)).hasSize(1);
    }
  }

  @Nested
  class Cleaning extends AsLeader {
    @Test
    void prunesOnlyLookupsThatEndedByTheHorizon() {
      TestBatch batch = batch(1).beginLookup(TEAMS, "open", 1).lookup(TEAMS, "later", 2, 101);
      for (int n = 0; n < 25; n++) {
        batch.lookup(TEAMS, "ended", 10 + n, 100);
      }
      commit(batch);
      assertThat(writer.cleaner().pruneLookups(1)).isFalse();

      writer.cleaner().raiseHorizon(100);

      assertThat(slices(() -> writer.cleaner().pruneLookups(10))).isEqualTo(3);
      assertThat(valuesAt(store, TEAMS, 100)).containsExactlyInAnyOrder("open", "later");
    }

    @Test
    void prunesCommitsUpToASequenceNumber() {
      IntStream.rangeClosed(1, 7).forEach(n -> commit(batch(n)));

      assertThat(slices(() -> writer.cleaner().pruneCommits(5, 2))).isEqualTo(3);
      assertThat(store.commitsAfter(0, 10)).map(Commit::sequence).containsExactly(6L, 7L);
    }

    @Test
    void deletesOneOwnersRecordsInSlices() {
      TestBatch batch = batch(1);
      List<StoreKey> keys = new ArrayList<>();
      for (int owner = 254; owner <= 256; owner++) {
        for (String name : List.of("", "é", "long".repeat(100))) {
          StoreKey key = key(owner, name);
          keys.add(key);
          batch.chunk(key, 1, "{}").chunk(key, 2, "{}").beginLookup(key, "v", 3);
          batch.addState(key, 1, "e").addState(key, 2, "e").hold(key, "h");
        }
      }
      commit(batch);

      assertThat(slices(() -> writer.cleaner().deleteOwned(255, 5))).isEqualTo(4);

      List<StoreKey> kept = keys.stream().filter(key -> key.owner() != 255).toList();
      assertThat(store.headers(keys, 9)).map(ChunkHeader::bucket).hasSameElementsAs(kept);
      assertThat(store.lookups(keys, 9, 99)).containsOnlyKeys(kept);
      assertThat(writer.rowStates(keys)).map(RowState::row).hasSameElementsAs(kept);
      assertThat(writer.heldValues(keys)).containsOnlyKeys(kept);
    }

    @Test
    void sweepsRetiredEntriesAndTheTombstonesOfFilledDefinitions() {
      TestBatch batch = batch(1).addState(key(4, "a"), 1, "other table");
      for (int n = 0; n < 25; n++) {
        StoreKey row = key(3, "r" + n);
        batch.addState(row, 1, "retired").addState(row, 2, n == 24 ? "live" : "");
        batch.addState(row, 3, "");
      }
      commit(batch);

      int slices = 0;
      for (var after = Optional.of(StoreKey.before(3)); after.isPresent(); slices++) {
        after = writer.cleaner().sweepRowStates(after.get(), Set.of(1), Set.of(2), 10);
      }

      assertThat(slices).isGreaterThan(2);
      assertThat(entries(writer.rowStatesAfter(StoreKey.before(3), 99)))
          .hasSize(26)
          .containsOnly("2:live", "3:");
      assertThat(writer.rowStates(List.of(key(4, "a")))).hasSize(1);
    }

    private static int slices(BooleanSupplier slice) {
      int count = 1;
      while (slice.getAsBoolean()) {
        count++;
      }
      return count;
    }
  }

  @Nested
  class Leadership {
    @Test
    void oneOfManyContendersLeads() {
      List<Store> stores = List.of(store, open(), open(), open());

      var attempts =
          stores.stream()
              .map(each ->
                  CompletableFuture.supplyAsync(
                      () -> each.tryLead(LONG_LEASE), Thread::startVirtualThread))
              .toList();

      assertThat(attempts).map(CompletableFuture::join).filteredOn(Optional::isPresent).hasSize(1);
      assertThat(stores).allSatisfy(each -> assertThat(each.tryLead(LONG_LEASE)).isEmpty());
    }

    @Test
    void aClosedWriterFreesTheLeaseAtOnce() {
      LogWriter first = store.tryLead(LONG_LEASE).orElseThrow();
      first.close();

      assertThat(first.renew("")).isFalse();
      assertThat(open().tryLead(LONG_LEASE)).isPresent();
    }

    @Test
    void aPausedLeaderIsReplacedAndCanWriteNothing() {
      LogWriter paused = store.tryLead(SHORT_LEASE).orElseThrow();
      Batch last = batch(1).build();
      paused.commit(last);

      LogWriter next = awaitLead(open());

      assertThatThrownBy(() -> paused.commit(everyKindOfRecord(2).build()))
          .isInstanceOf(FencedException.class);
      assertNoTraceAfter(last, next);
      next.commit(everyKindOfRecord(2).build());
      assertThatThrownBy(() -> paused.commit(everyKindOfRecord(2).build()))
          .as("a batch that also collides with the new leader's")
          .isInstanceOf(FencedException.class);
      assertThat(paused.renew("")).isFalse();
      paused.close();
      assertThat(store.tryLead(LONG_LEASE)).as("the new leader's lease is untouched").isEmpty();
      assertThat(next.renew("é\0")).isTrue();
      assertThat(paused.renew("stale")).isFalse();
      assertThat(store.leaderReport()).isEqualTo(new LeaderReport("é\0", true));
    }

    @Test
    void noCommitOfABusyLeaderLandsAfterATakeover() {
      LogWriter busy = store.tryLead(SHORT_LEASE).orElseThrow();
      var committed = new AtomicLong();
      var writing =
          CompletableFuture.runAsync(() -> {
            while (true) {
              busy.commit(batch(committed.get() + 1).build());
              committed.incrementAndGet();
            }
          });
      SluiceProcess.eventually().until(() -> committed.get() > 0);

      Store other = open();
      awaitLead(other);
      long atTakeover = other.progress().sequence();

      assertThatThrownBy(writing::join).hasCauseInstanceOf(FencedException.class);
      assertThat(other.progress().sequence()).isEqualTo(atTakeover).isEqualTo(committed.get());
    }
  }

  @Nested
  class Listening extends AsLeader {
    @Test
    void ownCommitsAreHandedOverInOrderDespiteAFailingListener() {
      List<Commit> heard = new CopyOnWriteArrayList<>();
      store.subscribe(
          new StoreListener() {
            @Override
            public void committed(Commit commit, List<Chunk> chunks) {
              if (commit.sequence() == 1) {
                throw new IllegalStateException("This listener fails on purpose.");
              }
            }
          });
      Runnable unsubscribe =
          store.subscribe(
              new StoreListener() {
                @Override
                public void committed(Commit commit, List<Chunk> chunks) {
                  heard.add(commit);
                }
              });

      Batch first = commit(batch(1).chunk(ANN, 1, "{}"));
      Batch second = commit(batch(2));
      unsubscribe.run();
      commit(batch(3));

      assertThat(heard).containsExactly(first.commit(), second.commit());
    }

    @Test
    void anotherProcessHearsOfEachCommitAndPlan() {
      var follower = new Follower(open());

      for (int n = 1; n <= 3; n++) {
        commit(batch(n));
        store.save("streams: {}", "{}");
        follower.awaitSeen(n);
      }
    }

    @Test
    void writesMadeWhileNotificationsWereLostAreStillHeardOf() {
      var follower = new Follower(open());
      commit(batch(1));
      store.save("streams: {}", "{}");
      follower.awaitSeen(1);

      withoutNotifications(() -> {
        commit(batch(2));
        store.save("streams: {}", "{}");
      });

      follower.awaitSeen(2);
    }
  }

  @Nested
  class Compaction extends AsLeader {
    private Chunk merged(long compactedAt) {
      var chunk = new ChunkBuilder(ANN);
      chunk.clear(2, 77);
      return chunk.build(1, compactedAt);
    }

    @Test
    void replacedChunksAreGoneAndAnotherProcessHearsOfIt() {
      List<ChunkHeader> old =
          commit(batch(1).chunk(ANN, 1, "{}").chunk(ANN, 2, "{}").chunk(BOB, 3, "{}"))
              .commit()
              .chunks();
      var follower = new Follower(open());
      commit(batch(2));
      follower.awaitCommit(2);

      writer.cleaner().replaceChunks(old.subList(0, 2), merged(5));

      assertThat(store.headers(List.of(ANN), 9)).containsExactly(merged(5).header());
      assertThat(store.chunks(old)).extracting(Chunk::header).containsExactly(old.get(2));
      SluiceProcess.eventually().until(() -> follower.compacted.contains(ANN));
      assertThat(store.cleaner().bucketsAfter(StoreKey.before(0), 9)).containsExactly(ANN, BOB);
      assertThat(store.cleaner().bucketsAfter(ANN, 9)).containsExactly(BOB);
    }

    @Test
    void ofTwoReplacementsOfOneChunkTheSecondChangesNothing() {
      List<ChunkHeader> old =
          commit(batch(1).chunk(ANN, 1, "{}").chunk(ANN, 2, "{}")).commit().chunks();
      writer.cleaner().replaceChunks(old.subList(1, 2), merged(5));

      assertThatThrownBy(() -> store.cleaner().replaceChunks(old, merged(6)))
          .isInstanceOf(ChunkGoneException.class);
      assertThat(store.headers(List.of(ANN), 9))
          .containsExactly(old.getFirst(), merged(5).header());
    }
  }

  @Nested
  class WriteCheckpoints {
    @Test
    void aNumberOnlyRises() {
      WriteCheckpointRequests requests = store.writeCheckpoints();
      assertThat(
              List.of(
                  requests.increment(ANN),
                  requests.raise(ANN, 7),
                  requests.raise(ANN, 5),
                  open().writeCheckpoints().increment(ANN),
                  requests.raise(BOB, Long.MAX_VALUE),
                  requests.increment(BOB)))
          .containsExactly(1L, 7L, 7L, 8L, Long.MAX_VALUE, Long.MAX_VALUE);
    }

    @Test
    void requestsThatOverlapEachGetANewNumberThatIsLeftPending() {
      List<WriteCheckpointRequests> processes =
          List.of(store.writeCheckpoints(), open().writeCheckpoints());
      Map<StoreKey, Long> highest = new ConcurrentHashMap<>();
      Map<StoreKey, Long> confirmed = new HashMap<>();
      List<CompletableFuture<Void>> askers = new ArrayList<>();
      for (int i = 0; i < 12; i++) {
        WriteCheckpointRequests requests = processes.get(i % 2);
        var random = new Random(i);
        Runnable ask =
            () -> {
              for (int n = 0; n < 5; n++) {
                StoreKey device = StoreKey.of(1, new byte[] {(byte) random.nextInt(5)});
                long before = highest.getOrDefault(device, 0L);
                long given =
                    random.nextBoolean()
                        ? requests.increment(device)
                        : requests.raise(device, before + 1);
                assertThat(given).isGreaterThan(before);
                highest.merge(device, given, Math::max);
              }
            };
        askers.add(CompletableFuture.runAsync(ask, Thread::startVirtualThread));
      }

      while (!askers.stream().allMatch(CompletableFuture::isDone)) {
        Map<StoreKey, Long> pending = processes.getFirst().pending(9);
        confirmed.putAll(pending);
        processes.getFirst().settle(pending);
      }

      askers.forEach(CompletableFuture::join);
      confirmed.putAll(processes.getFirst().pending(9));
      assertThat(confirmed).isEqualTo(highest);
    }

    @Test
    void onlyANumberThatHasNotBeenSettledIsPending() {
      WriteCheckpointRequests requests = store.writeCheckpoints();
      requests.raise(BOB, 3);
      requests.increment(ANN);
      assertThat(requests.pending(1)).containsOnlyKeys(BOB);
      Map<StoreKey, Long> pending = requests.pending(9);

      requests.increment(ANN);
      requests.settle(pending);
      requests.raise(BOB, 3);

      assertThat(requests.pending(9)).isEqualTo(Map.of(ANN, 2L));
    }

    @Test
    void anotherProcessHearsOfARequestEvenIfNotificationsWereLost() {
      var follower = new Follower(open());
      store.writeCheckpoints().increment(ANN);
      SluiceProcess.eventually().until(() -> follower.pending.containsKey(ANN));

      withoutNotifications(() -> store.writeCheckpoints().increment(BOB));
      SluiceProcess.eventually().until(() -> follower.pending.containsKey(BOB));
    }
  }

  @Nested
  class Requests {
    @Test
    void areTakenOnceOldestFirstAndReplacedByName() {
      store.requests().put("b", "old");
      open().requests().put("b", "é\0");
      store.requests().put("a", "second");
      store.requests().put("c", "third");

      assertThat(store.requests().take(2)).containsExactly("é\0", "second");
      assertThat(store.requests().take(2)).containsExactly("third");
      assertThat(store.requests().take(2)).isEmpty();
    }

    @Test
    void reachAnotherProcessEvenIfNotificationsWereLost() {
      Store leader = open();
      List<String> taken = new CopyOnWriteArrayList<>();
      leader.subscribe(
          new StoreListener() {
            @Override
            public void requestQueued() {
              taken.addAll(leader.requests().take(9));
            }
          });
      store.requests().put("a", "first");
      SluiceProcess.eventually().until(() -> taken.contains("first"));

      withoutNotifications(() -> store.requests().put("a", "second"));
      SluiceProcess.eventually().until(() -> taken.contains("second"));
    }
  }

  @Nested
  class Plans {
    @Test
    void aRebuildStartsAGenerationThatLaterVersionsShare() {
      assertThat(store.save("", "{}").generation()).isZero();
      assertThat(store.saveAfter(1, true, "", "{}").orElseThrow().generation()).isOne();
      assertThat(store.save("", "{}").generation()).isOne();
      assertThat(store.saveAfter(3, false, "", "{}").orElseThrow().generation()).isOne();
    }

    @Test
    void aRebuildDoesNotUndoADeployByAnotherProcess() {
      StoredPlan old = store.save("old", "{}");
      StoredPlan newer = open().save("new", "{}");

      assertThat(store.saveAfter(old.version(), true, "old", "{}")).isEmpty();
      assertThat(store.find(store.latestVersion())).contains(newer);
    }

    @Test
    void aPlanIsReadBackExactly() {
      assertThat(store.latestVersion()).isZero();
      String content = "\uFEFFstreams:\r\n  é😀: '\0'\r\n";

      StoredPlan saved = store.save(content, "{\"b\":1,  \"a\":2}");

      assertThat(saved.version()).isEqualTo(1);
      assertThat(saved.content()).isEqualTo(content);
      assertThat(open().find(1)).contains(saved);
      assertThat(store.find(2)).isEmpty();
    }

    @Test
    void concurrentDeploysGetConsecutiveVersions() {
      List<Store> stores = List.of(store, open());

      var saves =
          IntStream.range(0, 20)
              .mapToObj(n ->
                  CompletableFuture.supplyAsync(
                      () -> stores.get(n % 2).save("config " + n, "{}").version(),
                      Thread::startVirtualThread))
              .toList();

      assertThat(saves)
          .map(CompletableFuture::join)
          .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, 20).boxed().toList());
      assertThat(store.latestVersion()).isEqualTo(20);
    }
  }

  /** Looks at the store only when told to, as a serving process does. */
  private static final class Follower implements StoreListener {
    private final Store followed;
    private final AtomicLong sequence = new AtomicLong();
    private final AtomicInteger version = new AtomicInteger();
    private final List<StoreKey> compacted = new CopyOnWriteArrayList<>();
    private volatile Map<StoreKey, Long> pending = Map.of();

    Follower(Store followed) {
      this.followed = followed;
      followed.subscribe(this);
    }

    @Override
    public void committedElsewhere() {
      sequence.set(followed.progress().sequence());
    }

    @Override
    public void planSaved() {
      version.set(followed.latestVersion());
    }

    @Override
    public void writeCheckpointRequested() {
      pending = followed.writeCheckpoints().pending(9);
    }

    @Override
    public void compacted(StoreKey bucket) {
      compacted.add(bucket);
    }

    void awaitCommit(int number) {
      SluiceProcess.eventually().until(() -> sequence.get() == number);
    }

    void awaitSeen(int number) {
      SluiceProcess.eventually().until(() -> sequence.get() == number && version.get() == number);
    }
  }

  private static TestBatch everyKindOfRecord(long sequence) {
    return batch(sequence)
        .chunk(ANN, 1, "{\"n\":1}", "{\"n\":2}")
        .beginLookup(TEAMS, "red", 3)
        .addState(ROW, 1, "a")
        .changeState(ROW, 2, "b")
        .hold(ROW, "large")
        .document("table/1", "{}");
  }

  /** Checks that nothing of {@link #everyKindOfRecord} was stored. */
  private void assertNoTraceAfter(Batch last, LogWriter leader) {
    assertThat(store.progress()).isEqualTo(last.progress());
    assertThat(store.commitsAfter(0, 10)).containsExactly(last.commit());
    assertThat(store.headers(List.of(ANN), 100)).isEmpty();
    assertThat(valuesAt(store, TEAMS, 100)).isEmpty();
    assertThat(leader.rowStates(List.of(ROW))).isEmpty();
    assertThat(leader.heldValues(List.of(ROW))).isEmpty();
    assertThat(store.documents("")).containsOnlyKeys(Terms.DOCUMENT);
  }

  private static void assertSameChunks(List<Chunk> actual, List<Chunk> expected) {
    assertThat(actual).map(Chunk::header).isEqualTo(expected.stream().map(Chunk::header).toList());
    for (int i = 0; i < expected.size(); i++) {
      assertThat(actual.get(i).body()).isEqualTo(expected.get(i).body());
    }
  }

  private static List<String> valuesAt(LogStore store, StoreKey key, long op) {
    return store.lookups(List.of(key), op, 100).getOrDefault(key, List.of()).stream()
        .map(value -> new String(value, UTF_8))
        .toList();
  }

  private static List<String> entries(List<RowState> states) {
    return states.stream()
        .map(state -> state.definition() + ":" + new String(state.entry(), UTF_8))
        .toList();
  }

  private static String noise(int length) {
    byte[] bytes = new byte[length / 2];
    new Random(length).nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}

package dev.sluice.store;

import static dev.sluice.store.TestBatch.batch;
import static dev.sluice.store.TestBatch.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testing.StoreKind;
import dev.sluice.testing.TestStorage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A store goes back under processes that have seen more of it. */
@ParameterizedClass
@EnumSource(StoreKind.class)
class HistoryTest {
  private static final Duration LEASE = Duration.ofMinutes(5);
  private static final StoreKey KEY = key(1, "a");
  private static final Map<String, Consumer<Store>> READS =
      Map.of(
          "lookups", store -> assertBehind(() -> store.lookups(List.of(KEY), 9, 1)),
          "headers", store -> assertBehind(() -> store.headers(List.of(KEY), 9)),
          "commits", store -> store.commitsAfter(2, 9));

  @Parameter private StoreKind kind;
  private TestStorage storage;
  private Store leader;
  private Store reader;

  @BeforeEach
  void open() {
    storage = kind.newStorage();
    leader = storage.open();
    reader = storage.open();
  }

  @AfterEach
  void close() {
    leader.close();
    reader.close();
    storage.close();
  }

  @Test
  void aLeaderCannotCommitOverAGap() {
    LogWriter writer = leader.tryLead(LEASE).orElseThrow();
    writer.commit(batch(1).build());
    Runnable restore = storage.backUp();
    writer.commit(batch(2).build());
    restore.run();

    assertThatThrownBy(() -> writer.commit(batch(3).build()));

    assertThat(leader.progress().sequence()).isOne();
    assertThat(leader.rewoundAt()).isPositive();
    assertThatThrownBy(() -> writer.commit(batch(2).build()), "a term ends with a rewind");
    assertThat(reader.progress().sequence()).isOne();
    assertThat(reader.rewoundAt()).isEqualTo(leader.rewoundAt());
  }

  @Test
  void aFencingTokenIsNotGivenOutAgain() {
    Runnable restore = storage.backUp();
    LogWriter former = leader.tryLead(LEASE).orElseThrow();
    restore.run();
    assertThat(reader.tryLead(LEASE)).isPresent();

    assertThatThrownBy(() -> former.commit(batch(1).build())).isInstanceOf(FencedException.class);
  }

  @ParameterizedTest
  @CsvSource({"lookups, 1", "commits, 1", "headers, 4", "commits, 4"})
  void aReadNoticesHoweverFarTheNewHistoryHasCome(String read, int newSequence) {
    commit(leader, 1, 1);
    Runnable restore = storage.backUp();
    commit(leader, 2, 2);
    reader.progress();
    restore.run();
    try (Store unaware = storage.open()) {
      commit(unaware, 2, newSequence);
      unaware.cleaner().pruneCommits(newSequence - 1, 100);
      assertThat(unaware.rewoundAt()).isZero();

      READS.get(read).accept(reader);

      assertThat(unaware.progress().sequence()).isEqualTo(newSequence);
      assertThat(unaware.rewoundAt()).isEqualTo(reader.rewoundAt()).isPositive();
    }
  }

  @Test
  void goingBackToBeforeARewindIsAnotherRewind() {
    commit(leader, 1, 1);
    Runnable restore = storage.backUp();
    reader.recordRewind(reader.progress(), "the test says so");
    long first = reader.rewoundAt();
    restore.run();

    reader.progress();

    assertThat(reader.rewoundAt()).isGreaterThan(first);
  }

  @Test
  void changesOfLeaderAndStaleEvidenceAreNoRewind() {
    commit(leader, 1, 2);
    Progress stale = reader.progress();
    commit(leader, 3, 3);
    commit(leader, 4, 5);
    leader.cleaner().pruneCommits(4, 100);

    assertThat(reader.headers(List.of(KEY), 9)).hasSize(5);
    reader.recordRewind(stale, "the test says so");

    assertThat(reader.rewoundAt()).isZero();
  }

  /** In one term. */
  private static void commit(Store store, int first, int last) {
    try (LogWriter writer = store.tryLead(LEASE).orElseThrow()) {
      for (int sequence = first; sequence <= last; sequence++) {
        writer.commit(batch(sequence).chunk(KEY, sequence, "{}").build());
      }
    }
  }

  private static void assertBehind(Runnable read) {
    assertThatThrownBy(read::run).isInstanceOf(BehindHorizonException.class);
  }
}

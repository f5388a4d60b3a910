package dev.sluice.oracle;

import dev.sluice.testing.StoreKind;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random schemas, configs, shapes and transactions under random faults, with Postgres as the judge
 * of every checkpoint. docs/guarantees.md describes it. A seed fixes every random choice, though
 * not how the threads interleave.
 *
 * <p>System properties: {@code oracle.seed} is the first seed, and {@code oracle.storms} the length
 * of one seed's run. Further seeds follow until both {@code oracle.minutes} and {@code
 * oracle.faults} are reached. {@code oracle.store} chooses one store.
 */
class OracleIT {
  private static final long FIRST_SEED = Long.getLong("oracle.seed", 1);
  private static final Duration DURATION = Duration.ofMinutes(Long.getLong("oracle.minutes", 0));
  private static final long FAULTS = Long.getLong("oracle.faults", 0);
  private static final int STORMS =
      Integer.getInteger("oracle.storms", DURATION.isZero() && FAULTS == 0 ? 1 : 5);

  static Stream<StoreKind> stores() {
    String chosen = System.getProperty("oracle.store");
    return chosen == null ? Stream.of(StoreKind.values()) : Stream.of(StoreKind.valueOf(chosen));
  }

  @ParameterizedTest
  @MethodSource("stores")
  void clientsOnlyEverHoldCommittedStatesOfTheirOwnRows(StoreKind store) throws Exception {
    var tally = new Tally();
    Instant start = Instant.now();
    long seed = FIRST_SEED;
    do {
      try {
        run(seed, store, tally);
      } finally {
        System.out.printf(
            "Oracle on %s, seeds %d to %d, %d s%n%s",
            store, FIRST_SEED, seed, Duration.between(start, Instant.now()).toSeconds(), tally);
      }
      seed++;
    } while (Instant.now().isBefore(start.plus(DURATION)) || tally.total(Tally.FAULTS) < FAULTS);
  }

  private static void run(long seed, StoreKind store, Tally tally) throws IOException {
    Path report = Path.of("target", "oracle", store + "-" + seed);
    try (var trial = new Trial(seed, store, tally)) {
      try {
        trial.run(STORMS);
      } catch (Exception | AssertionError e) {
        throw new AssertionError(
            "See %s, and replay with -Doracle.store=%s -Doracle.seed=%d -Doracle.storms=%d"
                .formatted(report, store, seed, STORMS),
            e);
      } finally {
        trial.writeReport(report);
      }
    }
  }
}

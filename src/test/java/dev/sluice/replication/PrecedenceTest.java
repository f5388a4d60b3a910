package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.json.PlanJson;
import dev.sluice.store.Checkpoint;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.StoreKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Where several queries give a device one row, it shows the version of the last in the file. */
class PrecedenceTest {
  private static final String NAMES = "SELECT id, name FROM staff";
  private static final String SALARIES = "SELECT id, name, salary FROM staff WHERE id <= 5";
  private static final String MASKED =
      "SELECT id, name, NULL AS salary FROM staff WHERE salary > 60";
  private static final String OWN = "SELECT id, salary FROM staff WHERE name = auth.user_id()";
  private static final String PAYROLL = "SELECT staff_id AS id, bank FROM payroll AS staff";

  @AutoClose private Rig rig;

  private void createTables(StoreKind kind) {
    rig = new Rig(kind);
    rig.app.execute(
        """
        CREATE TABLE staff (id int PRIMARY KEY, name text, salary int);
        CREATE TABLE payroll (staff_id int, bank text);
        ALTER TABLE payroll REPLICA IDENTITY FULL;
        INSERT INTO staff SELECT n, CASE WHEN n % 3 = 0 THEN 'ann' ELSE 'bob' END, 10 * n
          FROM generate_series(1, 12) n;
        INSERT INTO payroll VALUES (2, 'north'), (7, 'south')
        """);
  }

  @Test
  void theLaterQueryOfOneStreamWins() {
    createTables(StoreKind.POSTGRES);
    List<String> queries = List.of("SELECT id, name, salary FROM staff", MASKED);
    rig.start();
    rig.deployText(Rig.oneStream(queries));
    assertShows(queries);

    rig.app.execute("UPDATE staff SET salary = 130 - salary");

    assertShows(queries);
  }

  @ParameterizedTest
  @EnumSource
  void theLaterStreamStillWinsOnceCompactionHasAppendedTheEarliersRows(StoreKind kind) {
    createTables(kind);
    rig.retention = Duration.ofMillis(50);
    rig.serve(NAMES, SALARIES);
    long filled = rig.checkpoint().op();

    rig.app.execute("UPDATE staff SET salary = salary + 1 WHERE id = 12;".repeat(40));

    SluiceProcess.eventually()
        .ignoreExceptions()
        .untilAsserted(() ->
            assertThat(rig.view.operations("ann", rig.checkpoint()))
                .filteredOn(
                    operation -> "staff {\"id\":1,\"name\":\"bob\"}".equals(operation.row()))
                .anyMatch(operation -> operation.op() > filled));
    assertShows(List.of(NAMES, SALARIES));
  }

  @Test
  void aDeployThatChangesTheEarlierQueryKeepsTheLatersBucketsAndItsVersionAtEveryCheckpoint() {
    createTables(StoreKind.POSTGRES);
    rig.serve(NAMES + " WHERE id > 3", SALARIES);
    var later = rig.view.buckets("ann", rig.checkpoint()).getLast();

    rig.deploy(NAMES, SALARIES);

    assertShows(List.of(NAMES, SALARIES));
    assertThat(rig.view.buckets("ann", rig.checkpoint())).contains(later);
    assertThat(rig.checkpoints)
        .allSatisfy(checkpoint ->
            assertThat(shown(checkpoint)).containsAll(rig.expected("staff", SALARIES)));
  }

  @Test
  void aWriteToAnotherTableWithTheSameIdsDoesNotWinEvenAcrossACrash() {
    createTables(StoreKind.POSTGRES);
    rig.serve(NAMES, PAYROLL);
    rig.hooks.before("heldValues", Hooks.at(1, Hooks.CRASH));

    rig.app.execute("UPDATE staff SET name = 'cy'");

    assertShows(List.of(NAMES, PAYROLL));
    assertThat(rig.hooks.calls("heldValues")).isGreaterThan(1);
    assertThat(rig.checkpoints)
        .allSatisfy(checkpoint ->
            assertThat(shown(checkpoint)).containsAll(rig.expected("staff", PAYROLL)));
  }

  @Test
  void aChangeToOneSourceRowNeedsNoCopyAndACopyLeavesWithItsRowOrItsQuery() {
    createTables(StoreKind.POSTGRES);
    rig.retention = Duration.ofMillis(50);
    rig.serve(NAMES, SALARIES);
    assertThat(rig.stored("held_values")).isEqualTo(5);

    rig.app.execute("DELETE FROM staff WHERE id = 1; UPDATE staff SET salary = 0 WHERE id = 2");
    assertShows(List.of(NAMES, SALARIES));
    assertThat(rig.stored("held_values")).isEqualTo(4);
    assertThat(rig.hooks.calls("heldValues")).isZero();

    rig.deploy(NAMES);
    Rig.eventually(() -> assertThat(rig.stored("held_values") + rig.stored("lookups")).isZero());
  }

  @Test
  void aPlanThatWasStoredWithoutRanksIsCompiledAgainOnce() {
    createTables(StoreKind.POSTGRES);
    List<String> queries = List.of("SELECT id, name, salary FROM staff", MASKED);
    String yaml = Rig.oneStream(queries);
    String ranked = PlanJson.write(PlanCompiler.compile(yaml, "public").plan());
    rig.store.save(yaml, ranked.replaceAll("\"rank\":\\{[^}]*},", ""));
    rig.start();
    rig.catchUp();

    assertThat(rig.deployments.recompileLatest())
        .hasValueSatisfying(stored -> assertThat(stored.planJson()).isEqualTo(ranked));
    assertThat(rig.deployments.recompileLatest()).isEmpty();
    assertShows(queries);
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomWritesDeploysAndRestartsBesideCompaction(int seed) {
    var random = new Random(seed);
    createTables(StoreKind.POSTGRES);
    rig.retention = Duration.ofMillis(20);
    rig.batchBytes = 2_000;
    rig.start();
    for (int deploy = 0; deploy < 6; deploy++) {
      var all =
          new ArrayList<>(List.of(NAMES, NAMES + " WHERE id > 6", SALARIES, MASKED, OWN, PAYROLL));
      Collections.shuffle(all, random);
      List<String> queries = all.subList(0, 2 + random.nextInt(5));
      rig.deployText(
          random.nextBoolean()
              ? Rig.oneStream(queries)
              : Rig.config(queries.toArray(String[]::new)));
      for (int round = 0; round < 5; round++) {
        rig.app.execute(randomWrite(random) + randomWrite(random));
        if (random.nextInt(10) == 0) {
          rig.stop();
          rig.start();
        }
        assertShows(queries);
      }
    }
  }

  private static String randomWrite(Random random) {
    int id = 1 + random.nextInt(12);
    return switch (random.nextInt(6)) {
      case 0 -> "DELETE FROM staff WHERE id = %d;".formatted(id);
      case 1 -> "DELETE FROM payroll WHERE staff_id = %d;".formatted(id);
      case 2 ->
          "DELETE FROM payroll WHERE staff_id = %1$d; INSERT INTO payroll VALUES (%1$d, 'b%2$d');"
              .formatted(id, random.nextInt(9));
      case 3 -> "UPDATE staff SET salary = salary + 1 WHERE id = %d;".formatted(id).repeat(30);
      default ->
          "INSERT INTO staff VALUES (%d, '%s', %d) ON CONFLICT (id) DO UPDATE SET name = excluded.name, salary = excluded.salary;"
              .formatted(id, random.nextBoolean() ? "ann" : "bob", random.nextInt(120));
    };
  }

  private void assertShows(List<String> queries) {
    Map<String, String> expected = new HashMap<>();
    for (String query : queries) {
      rig.expected("staff", query.replace("auth.user_id()", "'ann'"))
          .forEach(row -> expected.put(idOf(row), row));
    }
    rig.catchUp();
    // Only a read that compaction has overtaken is repeated. A wrong row fails at once.
    List<String> shown =
        SluiceProcess.eventually()
            .ignoreExceptions()
            .until(() -> shown(rig.checkpoint()), _ -> true);
    assertThat(shown).as("%s", queries).containsExactlyInAnyOrderElementsOf(expected.values());
  }

  /** Of each id, the version with the highest op id, as a device chooses. */
  private List<String> shown(Checkpoint checkpoint) {
    Map<String, LogView.Operation> held = new HashMap<>();
    rig.view
        .operations("ann", checkpoint)
        .forEach(operation -> held.put(operation.key(), operation));
    Map<Long, String> byOp = new TreeMap<>();
    held.values().stream()
        .filter(operation -> operation.row() != null)
        .forEach(operation -> byOp.put(operation.op(), operation.row()));
    Map<String, String> byId = new HashMap<>();
    byOp.values().forEach(row -> byId.put(idOf(row), row));
    return List.copyOf(byId.values());
  }

  private static String idOf(String row) {
    return row.substring(0, row.indexOf(','));
  }
}

package dev.sluice.replication;

import static dev.sluice.testing.SluiceProcess.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.dev.TestCluster;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.source.Source;
import dev.sluice.source.postgres.PostgresSource;
import dev.sluice.store.LogStore;
import dev.sluice.store.Store;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.StoreKind;
import dev.sluice.testing.TestPostgres;
import dev.sluice.testing.TestStorage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Which sources a store accepts. The role is an ordinary one, on a host that hides the system id.
 */
class SourceIdentityTest {
  private final TestCluster production = TestCluster.start();
  private final List<Service> services = new ArrayList<>();
  private TestStorage storage;

  private final class Service implements AutoCloseable {
    final Hooks hooks = new Hooks();
    final AtomicInteger deploys = new AtomicInteger();
    final Store store = storage.open();
    final Deployments deployments = new Deployments(store, store);
    final PostgresSource source;
    final Replicator replicator;

    Service(TestCluster server, String database) {
      source = new PostgresSource(() -> server.dataSource("sluice", database), 4);
      replicator =
          new Replicator(
              hooks.wrap(Source.class, source),
              hooks.wrap(LogStore.class, store),
              deployments,
              "own_");
      services.add(this);
      replicator.guard().awaitFirstCheck();
      replicator.deployWith(deploys::incrementAndGet);
      replicator.start();
    }

    void awaitRows(int... ids) {
      var view = new LogView(store, deployments);
      eventually()
          .ignoreExceptions()
          .untilAsserted(() ->
              assertThat(view.rows("ann", store.progress().checkpoint()))
                  .as(() -> replicator.status().toString())
                  .isEqualTo(Arrays.stream(ids).mapToObj("notes {\"id\":%d}"::formatted).toList()));
    }

    void assertRefused(String reason) {
      eventually()
          .untilAsserted(() ->
              assertThat(replicator.guard().refusal().orElse(""))
                  .contains(reason, "sluice confirm-source"));
      int polls = hooks.calls("leaderReport");
      eventually().until(() -> hooks.calls("leaderReport") > polls + 1);
      assertThat(replicator.status().isHealthy()).isFalse();
      assertThat(List.of(hooks.calls("tryLead"), hooks.calls("putDocument"), deploys.get()))
          .containsOnly(0);
    }

    @Override
    public void close() {
      services.remove(this);
      replicator.close();
      source.close();
      store.close();
    }
  }

  private Service serve(StoreKind kind) {
    storage = kind.newStorage();
    production
        .jdbc("postgres")
        .execute("CREATE ROLE sluice LOGIN REPLICATION PASSWORD '" + TestCluster.PASSWORD + "'");
    createDatabase("app", 1);
    production.jdbc("app").execute("REVOKE EXECUTE ON FUNCTION pg_control_system FROM PUBLIC");
    var service = new Service(production, "app");
    String yaml = Rig.config("SELECT id FROM notes");
    service.deployments.deploy(yaml, PlanCompiler.compile(yaml, "public").plan());
    service.awaitRows(1);
    return service;
  }

  private void createDatabase(String name, int id) {
    production.jdbc("postgres").execute("CREATE DATABASE " + name);
    production
        .jdbc(name)
        .execute(
            """
            CREATE TABLE notes (id int PRIMARY KEY); INSERT INTO notes VALUES (%d);
            GRANT SELECT ON notes TO sluice; CREATE PUBLICATION powersync FOR ALL TABLES
            """
                .formatted(id));
  }

  @AfterEach
  void close() {
    List.copyOf(services).forEach(Service::close);
    production.close();
    storage.close();
  }

  @ParameterizedTest
  @EnumSource(StoreKind.class)
  void anotherDatabaseIsRefusedUntilItIsConfirmed(StoreKind kind) {
    Service former = serve(kind);
    createDatabase("staging", 9);
    var staging = new Service(production, "staging");
    staging.assertRefused("is another database");

    former.replicator.close();
    RecordedSource.of(staging.source, staging.source.identify("")).saveIn(staging.store);

    staging.awaitRows(9);
    assertThat(staging.deploys).hasValue(1);
    new Service(production, "app").assertRefused("is another database");
  }

  @Test
  void aLeaderStopsOnceAnotherSourceIsConfirmed() {
    Service former = serve(StoreKind.POSTGRES);

    new RecordedSource("elsewhere:5432/app", "1/1", "1").saveIn(former.store);

    eventually().until(() -> !former.store.leaderReport().isHeld());
    assertThat(former.replicator.guard().refusal()).isPresent();
  }

  @Test
  void anotherDatabaseAtTheSameAddressIsARestore() {
    serve(StoreKind.POSTGRES).close();
    eventually()
        .ignoreExceptions()
        .untilAsserted(() -> production.jdbc("postgres").execute("DROP DATABASE app WITH (FORCE)"));
    createDatabase("app", 2);

    new Service(production, "app").awaitRows(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCopyOfTheFilesIsRefusedAndTheOriginalGoesOnAtAnyAddress(boolean isRecorded) {
    serve(StoreKind.POSTGRES).close();
    try (TestCluster copy = production.copy()) {
      var service = new Service(production, "app");
      String slot = service.replicator.slot();
      production.jdbc("app").execute("INSERT INTO notes VALUES (2)");
      service.awaitRows(1, 2);
      copy.jdbc("app").execute("INSERT INTO notes VALUES (9); SELECT pg_switch_wal()");
      if (!isRecorded) {
        service.store.cleaner().deleteDocument(Documents.SOURCE);
      }

      try (var staging = new Service(copy, "app")) {
        long slotPosition = staging.source.identify(slot).slotPosition();
        staging.assertRefused("is not the server that is being replicated");
        service.close();
        staging.assertRefused("has other changes");
        assertThat(staging.source.identify(slot).slotPosition()).isEqualTo(slotPosition);
        staging.source.dropSlot(slot);
        staging.assertRefused("lacks the replication slot");
      }
    }

    // The restart also puts the slot back to where it was last saved.
    production.startOn(TestPostgres.freePort());
    production.jdbc("app").execute("INSERT INTO notes VALUES (3)");
    var moved = new Service(production, "app");
    moved.awaitRows(1, 2, 3);
    assertThat(moved.hooks.calls("createSlot")).isZero();
    assertThat(RecordedSource.in(moved.store).map(RecordedSource::address))
        .contains(moved.source.address());
  }
}

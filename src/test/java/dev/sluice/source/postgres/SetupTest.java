package dev.sluice.source.postgres;

import static dev.sluice.source.ReadFilter.EVERYTHING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.sluice.plan.TablePattern;
import dev.sluice.source.Problem;
import dev.sluice.source.SourceException;
import dev.sluice.source.SourceTable;
import dev.sluice.testing.TestPostgres;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each fault in a source's set-up is reported, and mended by the SQL in its message. */
class SetupTest {
  private static final List<TablePattern> NOTES = List.of(new TablePattern("App", "notes"));
  private static final String CREATE_NOTES =
      """
      CREATE SCHEMA "App"; CREATE TABLE "App".notes (id int PRIMARY KEY, body text);
      DROP PUBLICATION powersync; CREATE PUBLICATION powersync FOR TABLE "App".notes;
      """;

  @AutoClose private final SourceFixture fixture = new SourceFixture();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DROP PUBLICATION powersync",
        "ALTER PUBLICATION powersync SET (publish = 'insert, update, delete')"
      })
  void faultyPublication(String fault) {
    fixture.execute(fault);
    fixture.runRemedy(
        catchThrowableOfType(SourceException.class, fixture.source::check).getMessage());
    fixture.source.check();
  }

  @Test
  void roleIsToldEachRightThatItNeeds() {
    fixture.execute(
        CREATE_NOTES
            + "INSERT INTO \"App\".notes VALUES (1); ALTER TABLE \"App\".notes ENABLE ROW LEVEL SECURITY");
    PostgresSource source = fixture.asNewRole(SourceFixture.uniqueName());
    fixture.runRemedy(catchThrowableOfType(SourceException.class, source::check).getMessage());
    source.check();

    SourceTable table = source.describe(NOTES).getFirst();
    assertThat(table.readable()).isFalse();
    assertThat(table.problems()).hasSize(3).allMatch(Problem::fatal);
    fixture.runRemedy(table.problems().get(0).message());
    fixture.runRemedy(table.problems().get(1).message());
    assertThatThrownBy(() -> source.readChunk(table.shape(), EVERYTHING, null, _ -> {}))
        .hasMessageContaining("row-level security");
    fixture.runRemedy(table.problems().get(2).message());

    assertThat(source.describe(NOTES).getFirst().readable()).isTrue();
    assertThat(source.readChunk(table.shape(), EVERYTHING, null, _ -> {}).next()).isNull();
    long start = source.createSlot(fixture.slot);
    try (var _ = source.stream(fixture.slot, start);
        var _ = source.stream(fixture.slot, start)) {
      assertThat(source.mark()).isGreaterThan(start);
      assertThat(source.findGap(fixture.slot, start)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER PUBLICATION powersync DROP TABLE \"App\".notes",
        "ALTER PUBLICATION powersync SET TABLE \"App\".notes WHERE (id > 5)",
        "ALTER TABLE \"App\".notes DROP id, ADD id int GENERATED ALWAYS AS (length(body)) STORED PRIMARY KEY"
      })
  void tableThatCannotBeStreamed(String fault) {
    fixture.execute(CREATE_NOTES + fault);
    SourceTable table = fixture.source.describe(NOTES).getFirst();
    assertThat(table.streamed()).isFalse();
    assertThat(table.problems()).singleElement().matches(Problem::fatal);
    fixture.runRemedy(table.problems().getFirst().message());
    assertThat(fixture.source.describe(NOTES).getFirst().streamed()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER PUBLICATION powersync SET TABLE \"App\".notes (id)",
        "ALTER TABLE \"App\".notes REPLICA IDENTITY NOTHING"
      })
  void tableThatIsStreamedInPart(String fault) {
    fixture.execute(CREATE_NOTES + fault);
    SourceTable table = fixture.source.describe(NOTES).getFirst();
    assertThat(table.streamed()).isTrue();
    assertThat(table.problems()).singleElement().matches(problem -> !problem.fatal());
    fixture.startStream();
    fixture.execute("INSERT INTO \"App\".notes VALUES (1, 'a')");
    assertThat(fixture.changes().getFirst().table()).isEqualTo(table.shape());
    fixture.runRemedy(table.problems().getFirst().message());
    assertThat(fixture.source.describe(NOTES).getFirst().problems()).isEmpty();
  }

  @Test
  void serverSettings() {
    try (var server =
            TestPostgres.startOwn(Map.of("wal_level", "replica", "max_wal_senders", "0"));
        var own = new SourceFixture(server)) {
      assertThatThrownBy(own.source::check)
          .hasMessageContainingAll(
              "ALTER SYSTEM SET wal_level = logical;", "ALTER SYSTEM SET max_wal_senders = 10;");

      server.restart(Map.of("max_replication_slots", "1"));
      own.source.createSlot(own.slot);
      own.source.check();
      own.source.createSlot(own.slot);
      assertThatThrownBy(() -> own.source.createSlot("another"))
          .hasMessageContaining("max_replication_slots");
    }
  }

  @Test
  void oldServerIsRefused() {
    assertThatThrownBy(() -> Prerequisites.checkVersion(13))
        .hasMessageContainingAll("Postgres 13", "14 or later");
  }

  @Test
  void wrongPasswordIsReportedOnFirstUse() {
    try (var source =
        new PostgresSource(
            () -> {
              var login = fixture.database.dataSource();
              login.setPassword("not-this-one");
              return login;
            },
            3)) {
      assertThatThrownBy(source::check)
          .isInstanceOf(SourceException.class)
          .hasMessageContaining("password authentication failed");
      assertThatThrownBy(source::mark)
          .isInstanceOf(SourceException.class)
          .hasMessageContaining("password authentication failed");
    }
  }
}

package dev.sluice.source.postgres;

import static dev.sluice.source.ReadFilter.EVERYTHING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plan.TablePattern;
import dev.sluice.source.ChangeStream;
import dev.sluice.source.ReadFilter;
import dev.sluice.source.SourceRow;
import dev.sluice.source.SourceTable;
import dev.sluice.source.StreamEvent;
import dev.sluice.source.TableShape;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A database with the publication, and a source that reads it. */
final class SourceFixture implements AutoCloseable {
  final TestDatabase database;
  final PostgresSource source;
  final String slot = uniqueName();
  private final List<PostgresSource> sources = new ArrayList<>();
  private ChangeStream stream;

  SourceFixture() {
    this(TestPostgres.shared());
  }

  SourceFixture(TestPostgres server) {
    database = server.newDatabase();
    source = new PostgresSource(database::dataSource, 6);
    sources.add(source);
    execute("CREATE PUBLICATION powersync FOR ALL TABLES");
  }

  static String uniqueName() {
    return "n" + UUID.randomUUID().toString().replace("-", "");
  }

  void execute(String script) {
    database.execute(script);
  }

  void runRemedy(String message) {
    execute(message.replaceFirst(".*[Rr]un: ", ""));
  }

  long number(String query) {
    return database.jdbc().sql(query).query(Long.class).single();
  }

  /** Runs the statements and leaves their transaction open. */
  Connection begin(String script) throws SQLException {
    Connection connection = database.dataSource().getConnection();
    connection.setAutoCommit(false);
    connection.createStatement().execute(script);
    return connection;
  }

  /** A source that logs in as a new role without any rights. */
  PostgresSource asNewRole(String role) {
    execute("CREATE ROLE " + role + " LOGIN PASSWORD 'secret'");
    sources.add(
        new PostgresSource(
            () -> {
              var login = database.dataSource();
              login.setUser(role);
              login.setPassword("secret");
              return login;
            },
            3));
    return sources.getLast();
  }

  SourceTable table(String name) {
    return source.describe(List.of(new TablePattern("public", name))).getFirst();
  }

  TableShape shape(String name) {
    return table(name).shape();
  }

  /** Reads from the cursor to the end, and returns the number of chunks. */
  int read(TableShape table, String start, Consumer<SourceRow> rows) {
    return read(table, EVERYTHING, start, rows);
  }

  int read(TableShape table, ReadFilter filter, String start, Consumer<SourceRow> rows) {
    int chunks = 0;
    String cursor = start;
    do {
      cursor = source.readChunk(table, filter, cursor, rows).next();
      chunks++;
    } while (cursor != null);
    return chunks;
  }

  List<SourceRow> rows(String table) {
    List<SourceRow> rows = new ArrayList<>();
    read(shape(table), null, rows::add);
    return rows;
  }

  /** The first column of the rows that a read gives, in order. */
  List<Integer> ids(TableShape table, ReadFilter filter) {
    List<Integer> ids = new ArrayList<>();
    read(table, filter, null, row -> ids.add(id(row)));
    return ids.stream().sorted().toList();
  }

  List<Integer> ids(String query) {
    return database.jdbc().sql(query + " ORDER BY 1").query(Integer.class).list();
  }

  static int id(SourceRow row) {
    return Integer.parseInt(text(row, 0));
  }

  static ReadFilter written(String sql) {
    return new ReadFilter(sql, EVERYTHING.rowFilters(), null);
  }

  ChangeStream startStream() {
    return streamFrom(source.createSlot(slot));
  }

  ChangeStream streamFrom(long position) {
    ChangeStream former = stream;
    stream = source.stream(slot, position);
    if (former != null) {
      former.close();
    }
    return stream;
  }

  /** The events up to the commit of a new mark. */
  List<StreamEvent> events() {
    long mark = source.mark();
    Instant deadline = Instant.now().plus(Duration.ofMinutes(1));
    List<StreamEvent> events = new ArrayList<>();
    while (true) {
      StreamEvent event = stream.poll();
      if (event == null) {
        assertThat(Instant.now()).as("the mark arrives in time").isBefore(deadline);
        continue;
      }
      events.add(event);
      if (event instanceof StreamEvent.Commit(long position) && position >= mark) {
        return events;
      }
    }
  }

  List<StreamEvent.RowChange> changes() {
    return only(StreamEvent.RowChange.class, events());
  }

  static <T> List<T> only(Class<T> kind, List<StreamEvent> events) {
    return events.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  static String text(SourceRow row, int column) {
    return switch (row.length(column)) {
      case SourceRow.NULL -> "<null>";
      case SourceRow.OMITTED -> "<omitted>";
      default -> new String(row.buffer(), row.offset(column), row.length(column), UTF_8);
    };
  }

  static String text(SourceRow row) {
    return row == null
        ? "-"
        : IntStream.range(0, row.columnCount())
            .mapToObj(column -> text(row, column))
            .collect(Collectors.joining("|"));
  }

  @Override
  public void close() {
    if (stream != null) {
      stream.close();
    }
    sources.forEach(PostgresSource::close);
    database.close();
  }
}

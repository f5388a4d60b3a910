package dev.sluice.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;

/** An empty database of a test's own, used as the superuser. */
public final class TestDatabase implements AutoCloseable {
  private final TestPostgres server;
  private final String name;

  TestDatabase(TestPostgres server, String name) {
    this.server = server;
    this.name = name;
  }

  /** The connection URI, with user and password. */
  public String uri() {
    return server.uri(name);
  }

  /** A fresh instance, which the caller may change. */
  public PGSimpleDataSource dataSource() {
    return server.dataSource(name);
  }

  public int majorVersion() {
    return jdbc().sql("SHOW server_version_num").query(Integer.class).single() / 10_000;
  }

  /** Opens a connection for each statement. */
  public JdbcClient jdbc() {
    return JdbcClient.create(dataSource());
  }

  /** Runs statements separated by semicolons, as one transaction unless they say otherwise. */
  public void execute(String script) {
    new JdbcTemplate(dataSource()).execute(script);
  }

  /** Drops the database, and with it its replication slots. */
  @Override
  public void close() {
    // A slot that is being read blocks the drop, and its reader takes a moment to go.
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptionsInstanceOf(DataAccessException.class)
        .untilAsserted(this::drop);
  }

  private void drop() {
    JdbcClient admin = server.admin();
    admin
        .sql("SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE database = ?")
        .param(name)
        .query()
        .listOfRows();
    admin.sql("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)").update();
  }
}

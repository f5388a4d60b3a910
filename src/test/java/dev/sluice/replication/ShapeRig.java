package dev.sluice.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.shapes.ShapeService;
import dev.sluice.shapes.ShapeServlet;
import dev.sluice.shapes.ShapeSettings;
import dev.sluice.source.Source;
import dev.sluice.store.Store;
import dev.sluice.sync.SyncLimits;
import dev.sluice.sync.SyncService;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.ShapeClient;
import dev.sluice.testing.StoreKind;
import dev.sluice.testing.TestAdmission;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.boot.jetty.servlet.JettyServletWebServerFactory;
import org.springframework.boot.web.server.WebServer;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * A {@link Rig} with the shape API in front of it, served from a connection to the store of its
 * own.
 */
public final class ShapeRig implements AutoCloseable {
  public static final int BATCH_CHANGES = Rig.BATCH_CHANGES;

  private final Rig rig;
  public final TestDatabase app;
  public final Hooks hooks;

  /** On the calls by which the API follows the log and asks the source. */
  public final Hooks feedHooks = new Hooks();

  private final Store apiStore;
  private final SyncService sync;
  private final WebServer web;

  public ShapeRig(String ddl) {
    this(StoreKind.POSTGRES, ddl, 1000, 20_000);
  }

  public ShapeRig(StoreKind kind, String ddl, int maxShapes, int batchBytes) {
    this(new Rig(kind), ddl, maxShapes, batchBytes, Duration.ofSeconds(2));
  }

  public ShapeRig(TestPostgres sourceServer, String ddl, Duration longPoll) {
    this(new Rig(sourceServer), ddl, 1000, 20_000, longPoll);
  }

  private ShapeRig(Rig rig, String ddl, int maxShapes, int batchBytes, Duration longPoll) {
    this.rig = rig;
    rig.maxShapes = maxShapes;
    rig.batchBytes = batchBytes;
    rig.retention = Duration.ofMillis(300);
    app = rig.app;
    hooks = rig.hooks;
    app.execute(ddl);
    rig.start();
    apiStore = rig.storage.open();
    sync =
        new SyncService(
            feedHooks.wrap(Store.class, apiStore),
            new Deployments(apiStore, apiStore),
            new TestAdmission(),
            SyncLimits.DEFAULT);
    sync.start();
    var settings = new ShapeSettings(ShapeClient.SECRET, maxShapes, true, longPoll);
    var factory = new JettyServletWebServerFactory(0);
    factory.setAddress(InetAddress.getLoopbackAddress());
    web =
        factory.getWebServer(
            new ServletRegistrationBean<>(
                new ShapeServlet(
                    new ShapeService(
                        feedHooks.wrap(Source.class, rig.source), apiStore, sync::reader, settings),
                    100),
                ShapeServlet.PATH));
    web.start();
  }

  /** A client that has not asked for anything yet. */
  public ShapeClient client(String table, String... parameters) {
    return new ShapeClient(
        "http://127.0.0.1:" + web.getPort(),
        Stream.concat(Stream.of("table", table), Stream.of(parameters)).toArray(String[]::new));
  }

  public ShapeClient synced(String table, String... parameters) {
    ShapeClient client = client(table, parameters);
    client.pull();
    return client;
  }

  /** Runs the statements, and waits until the API has all that has been committed. */
  public void write(String sql) {
    app.execute(sql);
    catchUp();
  }

  public void catchUp() {
    long position = mark();
    Rig.eventually(() ->
        assertThat(sync.reader().checkpoint().position())
            .as(() -> rig.status().toString())
            .isGreaterThanOrEqualTo(position));
  }

  /** A query's rows as Postgres prints them for shapes, in the form of {@link ShapeClient#rows}. */
  public List<String> expected(String query) {
    var source = app.dataSource();
    source.setOptions("-c IntervalStyle=iso_8601");
    return new JdbcTemplate(source)
            .query(
                query,
                (row, _) -> {
                  List<String> values = new ArrayList<>();
                  for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                    values.add(Objects.requireNonNullElse(row.getString(column), "NULL"));
                  }
                  return String.join("|", values);
                })
            .stream()
            .distinct()
            .sorted()
            .toList();
  }

  long mark() {
    return rig.source.mark();
  }

  public void deploy(String... queries) {
    rig.deploy(queries);
    rig.catchUp();
  }

  public void stop() {
    rig.stop();
  }

  public void start() {
    rig.start();
  }

  public void dropSlot() {
    rig.dropSlot();
  }

  public void compact() {
    new ManualCompaction(rig.store).compactAll();
  }

  public Store store() {
    return rig.store;
  }

  public long stored(String table) {
    return rig.stored(table);
  }

  @Override
  public void close() {
    sync.close();
    web.stop();
    web.destroy();
    apiStore.close();
    rig.close();
  }
}

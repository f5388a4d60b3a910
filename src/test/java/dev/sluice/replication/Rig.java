package dev.sluice.replication;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.plan.SyncPlan;
import dev.sluice.plan.compiler.Compilation;
import dev.sluice.plan.compiler.PlanCompiler;
import dev.sluice.plan.json.PlanJson;
import dev.sluice.source.Source;
import dev.sluice.source.SourceException;
import dev.sluice.source.TableShape;
import dev.sluice.source.postgres.PostgresSource;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.Chunk;
import dev.sluice.store.Commit;
import dev.sluice.store.LogStore;
import dev.sluice.store.Store;
import dev.sluice.store.StoreListener;
import dev.sluice.testing.Hooks;
import dev.sluice.testing.SluiceProcess;
import dev.sluice.testing.StoreKind;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestPostgres;
import dev.sluice.testing.TestStorage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.awaitility.core.ThrowingRunnable;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Replication between two real databases, with batches so small that a few rows reach every edge.
 */
final class Rig implements AutoCloseable {
  static final int BATCH_CHANGES = 8;

  final Hooks hooks = new Hooks();
  final TestDatabase app;
  final TestStorage storage;
  final Store store;
  final Deployments deployments;
  final LogView view;

  /** Every checkpoint that has been published, in order. */
  final List<Checkpoint> checkpoints = new CopyOnWriteArrayList<>();

  /** Every event that has been raised, in order. */
  final List<Event> events = new CopyOnWriteArrayList<>();

  /** The table of each chunk and scan that has been read, in order. */
  final List<String> tablesRead = new CopyOnWriteArrayList<>();

  Duration heartbeat = Duration.ofMillis(20);
  Duration catalogInterval = Duration.ofMillis(200);

  Duration longestRetry = Duration.ofSeconds(5);
  int maxShapes = 1000;
  int batchBytes = 20_000;
  long smallTableBytes = 1 << 20;
  Duration retention = Duration.ofHours(1);
  Duration stall = Duration.ofHours(1);

  final PostgresSource source;
  private Replicator replicator;

  Rig() {
    this(StoreKind.POSTGRES);
  }

  Rig(StoreKind kind) {
    this(TestPostgres.shared(), TestDatabase::dataSource, kind);
  }

  Rig(TestPostgres sourceServer) {
    this(sourceServer, TestDatabase::dataSource);
  }

  Rig(TestPostgres sourceServer, Function<TestDatabase, PGSimpleDataSource> login) {
    this(sourceServer, login, StoreKind.POSTGRES);
  }

  private Rig(
      TestPostgres sourceServer, Function<TestDatabase, PGSimpleDataSource> login, StoreKind kind) {
    storage = kind.newStorage();
    store = storage.open();
    deployments = new Deployments(store, store);
    view = new LogView(store, deployments);
    app = sourceServer.newDatabase();
    source = new PostgresSource(() -> login.apply(app), 6);
    app.execute("CREATE PUBLICATION powersync FOR ALL TABLES");
    for (String read : List.of("readChunk", "openScan")) {
      hooks.watch(read, table -> tablesRead.add(((TableShape) table).name().name()));
    }
    store.subscribe(
        new StoreListener() {
          @Override
          public void committed(Commit commit, List<Chunk> chunks) {
            Checkpoint checkpoint = commit.checkpoint();
            if (checkpoint.layout() != 0
                && (checkpoints.isEmpty() || checkpoints.getLast().op() != checkpoint.op())) {
              checkpoints.add(checkpoint);
            }
          }
        });
  }

  /** A config with one default stream for each query. */
  static String config(String... queries) {
    var yaml = new StringBuilder("config:\n  edition: 3\nstreams:\n");
    for (int i = 0; i < queries.length; i++) {
      yaml.append(
          "  s%d:\n    auto_subscribe: true\n    query: |\n      %s\n".formatted(i, queries[i]));
    }
    return yaml.toString();
  }

  /** A config with all these queries in one default stream. */
  static String oneStream(List<String> queries) {
    return "config:\n  edition: 3\nstreams:\n  all:\n    auto_subscribe: true\n    queries:\n"
        + queries.stream().map(query -> "      - |\n        " + query + "\n").collect(joining());
  }

  /** SQL for this much text that does not compress, and so is stored out of line. */
  static String largeText(String seed, int length) {
    return "(SELECT left(string_agg(md5(%s || n), ''), %d) FROM generate_series(1, %d) n)"
        .formatted(seed, length, length / 32 + 1);
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(assertion);
  }

  Replicator newReplicator(Store through) {
    var tuning =
        new Tuning(
            BATCH_CHANGES,
            batchBytes,
            smallTableBytes,
            Duration.ofSeconds(3),
            catalogInterval,
            heartbeat,
            retention,
            stall,
            longestRetry);
    var made =
        new Replicator(
            hooks.wrap(Source.class, source),
            hooks.wrap(LogStore.class, through),
            deployments,
            "test_",
            events::addAll,
            tuning);
    made.keepShapes(maxShapes);
    return made;
  }

  /** Returns once the slot exists. */
  void start() {
    replicator = newReplicator(store);
    replicator.start();
    eventually(() -> assertThat(store.progress().position()).isPositive());
  }

  void stop() {
    if (replicator != null) {
      replicator.close();
    }
  }

  ReplicationStatus status() {
    return replicator.status();
  }

  String slot() {
    return replicator.slot();
  }

  /** Waits until the slot is free. */
  void dropSlot() {
    SluiceProcess.eventually()
        .ignoreExceptions()
        .untilAsserted(() -> app.execute("SELECT pg_drop_replication_slot('" + slot() + "')"));
  }

  int deploy(String... queries) {
    return deployText(config(queries));
  }

  int deployText(String yaml) {
    return deployments.deploy(yaml, compile(yaml)).version();
  }

  int rebuild(String yaml) {
    return store
        .saveAfter(store.latestVersion(), true, yaml, PlanJson.write(compile(yaml)))
        .orElseThrow()
        .version();
  }

  DeployPreview preview(String yaml) {
    return DeployPreview.of(compile(yaml), source, store, deployments);
  }

  private static SyncPlan compile(String yaml) {
    Compilation compiled = PlanCompiler.compile(yaml, "public");
    assertThat(compiled.plan()).as(compiled.diagnostics().toString()).isNotNull();
    return compiled.plan();
  }

  /** Starts, deploys, and waits for the first checkpoint. */
  void serve(String... queries) {
    start();
    deploy(queries);
    catchUp();
  }

  /** Waits for a checkpoint of the newest plan that holds every commit so far. */
  void catchUp() {
    // After a restart of the source, the pool may still hand out a dead connection.
    long position =
        SluiceProcess.eventually()
            .ignoreExceptionsInstanceOf(SourceException.class)
            .until(source::mark, _ -> true);
    eventually(() -> {
      assertThat(deployments.next()).as(() -> status().toString()).isEmpty();
      assertThat(checkpoint().position())
          .as(() -> status().toString())
          .isGreaterThanOrEqualTo(position);
    });
  }

  /** Waits until the catalog, as it is now, has been compared with the tracked tables. */
  void awaitSurvey() {
    int surveys = hooks.calls("describe");
    eventually(() -> assertThat(hooks.calls("describe")).isGreaterThan(surveys + 1));
    eventually(() ->
        assertThat(store.document(Documents.REGISTRY).orElseThrow()).contains("\"nextLayout\":0"));
  }

  Checkpoint checkpoint() {
    return store.progress().checkpoint();
  }

  /** The user's rows once replication has caught up. */
  List<String> rows(String user) {
    catchUp();
    return view.rows(user, checkpoint());
  }

  /** The different sets of rows that the user could have seen, in order. */
  List<List<String>> history(String user) {
    catchUp();
    List<List<String>> states = new ArrayList<>();
    // The listener hears of a commit only after the store shows it.
    List<Checkpoint> published = new ArrayList<>(checkpoints);
    published.add(checkpoint());
    for (Checkpoint checkpoint : published) {
      List<String> rows = view.rows(user, checkpoint);
      if (states.isEmpty() || !states.getLast().equals(rows)) {
        states.add(rows);
      }
    }
    return states;
  }

  /**
   * A query's rows as Postgres gives them, in the form of {@link #rows}. Only for integers and
   * text.
   */
  List<String> expected(String table, String query) {
    return app
        .jdbc()
        .sql("SELECT DISTINCT '%s ' || row_to_json(q) FROM (%s) q".formatted(table, query))
        .query(String.class)
        .list()
        .stream()
        .sorted()
        .toList();
  }

  long stored(String table) {
    return storage.count(table);
  }

  @Override
  public void close() {
    hooks.clear();
    stop();
    source.close();
    store.close();
    app.close();
    storage.close();
  }
}

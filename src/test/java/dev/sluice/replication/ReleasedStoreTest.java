package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.IndexOptions;
import com.mongodb.client.model.Indexes;
import dev.sluice.source.postgres.PostgresSource;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.Commit;
import dev.sluice.store.LogWriter;
import dev.sluice.store.Store;
import dev.sluice.store.StoreKey;
import dev.sluice.store.TestBatch;
import dev.sluice.store.mongo.MongoSetUp;
import dev.sluice.testing.StoreKind;
import dev.sluice.testing.TestDatabase;
import dev.sluice.testing.TestMongo;
import dev.sluice.testing.TestPostgres;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.bson.BsonDocument;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;

/**
 * Stores as the first release left them. Members get the todos: of two, one was edited and one
 * deleted, and then bob stopped being a member.
 */
class ReleasedStoreTest {
  @AutoClose private final TestDatabase database = TestPostgres.shared().newDatabase();

  @Test
  void postgresOpensWhole() throws IOException {
    loadPostgres();

    try (Store store = StoreKind.in(database).open()) {
      assertWhole(store);
    }
  }

  @Test
  void mongoDbOpensWhole() throws IOException {
    TestMongo server = TestMongo.shared();
    MongoDatabase mongo = server.newDatabase();
    for (String line : resource("released-mongodb.txt").lines().toList()) {
      String[] parts = line.split(" ", 2);
      mongo.getCollection(parts[0], BsonDocument.class).insertOne(BsonDocument.parse(parts[1]));
    }
    var chunks = mongo.getCollection("sluice_chunks");
    chunks.dropIndexes();
    chunks.createIndex(Indexes.ascending("key", "lastOp"), new IndexOptions().name("headers"));

    try (Store store = new MongoSetUp(server.settings().build(), mongo.getName(), 4).open(true)) {
      assertWhole(store);
      assertThat(chunks.listIndexes().map(index -> index.get("name")))
          .containsExactlyInAnyOrder("_id_", "chunk_headers");
    } finally {
      server.giveBack(mongo);
    }
  }

  @Test
  void itsSourceIsRecordedWithoutARewind() throws IOException {
    loadPostgres();
    try (TestDatabase app = TestPostgres.shared().newDatabase();
        var source = new PostgresSource(app::dataSource, 4);
        Store store = StoreKind.in(database).open();
        var replicator = new Replicator(source, store, new Deployments(store, store), "old_")) {
      app.execute("CREATE PUBLICATION powersync FOR ALL TABLES");
      database.execute(
          "UPDATE sluice.progress SET last_transaction = 0, position = "
              + source.createSlot(replicator.slot()));

      replicator.start();

      Rig.eventually(() -> assertThat(RecordedSource.in(store)).isPresent());
      assertThat(store.rewoundAt()).isZero();
    }
  }

  private void loadPostgres() throws IOException {
    Flyway.configure()
        .dataSource(database.dataSource())
        .schemas("sluice")
        .locations("classpath:dev/sluice/store/postgres/migrations")
        .target("1")
        .load()
        .migrate();
    database.execute(
        "TRUNCATE sluice.installation, sluice.lease, sluice.progress, sluice.horizon;\n"
            + resource("released-postgres.sql"));
  }

  private static void assertWhole(Store store) {
    var view = new LogView(store, new Deployments(store, store));
    Checkpoint checkpoint = store.progress().checkpoint();
    assertThat(view.rows("ann", checkpoint))
        .containsExactly("todos {\"id\":1,\"body\":\"second\"}");
    assertThat(view.rows("bob", checkpoint)).isEmpty();
    assertThat(store.headers(view.buckets("ann", checkpoint), checkpoint.op()))
        .hasSize(2)
        .allMatch(ChunkHeader::supersedes);
    List<Commit> commits = store.commitsAfter(0, 10);
    assertThat(commits).hasSize(6);
    assertThat(commits.getLast().chunks()).singleElement().matches(ChunkHeader::supersedes);

    try (LogWriter writer = store.tryLead(Duration.ofMinutes(1)).orElseThrow()) {
      assertThat(writer.rowStatesAfter(StoreKey.before(5), 10)).hasSize(1);
      writer.commit(TestBatch.batch(7).build());
    }
    assertThat(store.progress().sequence()).isEqualTo(7);
    assertThat(store.rewoundAt()).isZero();
  }

  private static String resource(String name) throws IOException {
    return new ClassPathResource("dev/sluice/store/" + name).getContentAsString(UTF_8);
  }
}

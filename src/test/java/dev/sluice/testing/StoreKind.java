package dev.sluice.testing;

import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import dev.sluice.store.Store;
import dev.sluice.store.mongo.MongoSetUp;
import dev.sluice.store.postgres.PostgresStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.bson.Document;
import org.springframework.dao.PessimisticLockingFailureException;

/** The stores that a test can run on. */
public enum StoreKind {
  POSTGRES,
  MONGODB;

  public TestStorage newStorage() {
    return switch (this) {
      case POSTGRES -> in(TestPostgres.shared().newDatabase());
      case MONGODB -> new InMongo(TestMongo.shared().newDatabase());
    };
  }

  /** A Postgres store in this empty database. */
  public static TestStorage in(TestDatabase database) {
    return new InPostgres(database);
  }

  private record InPostgres(TestDatabase database) implements TestStorage {
    @Override
    public String uri() {
      return database.uri();
    }

    @Override
    public Store open() {
      return PostgresStore.open(database::dataSource, 4, true);
    }

    @Override
    public long count(String records) {
      return database
          .jdbc()
          .sql("SELECT count(*) FROM sluice." + records)
          .query(Long.class)
          .single();
    }

    @Override
    public void takeLeaseForGood() {
      database.execute(
          """
          UPDATE sluice.lease SET token = token + 1, expires_at = 'infinity';
          UPDATE sluice.progress SET token = token + 1
          """);
    }

    @Override
    public Runnable backUp() {
      String copy = "backup_" + UUID.randomUUID().toString().replace("-", "");
      String tables =
          database
              .jdbc()
              .sql(
                  "SELECT string_agg(tablename, ' ' ORDER BY tablename) FROM pg_tables WHERE schemaname = 'sluice'")
              .query(String.class)
              .single();
      database.execute(
          "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; CREATE SCHEMA %s;".formatted(copy)
              + tables.replaceAll("\\w+", "CREATE TABLE " + copy + ".$0 AS TABLE sluice.$0;"));
      // A leader's statement may hold its locks in another order.
      return () ->
          SluiceProcess.eventually()
              .ignoreExceptionsInstanceOf(PessimisticLockingFailureException.class)
              .untilAsserted(() ->
                  database.execute(
                      tables.replaceAll(
                          "\\w+",
                          "TRUNCATE sluice.$0; INSERT INTO sluice.$0 TABLE " + copy + ".$0;")));
    }

    @Override
    public void close() {
      database.close();
    }
  }

  private record InMongo(MongoDatabase database) implements TestStorage {
    @Override
    public String uri() {
      return TestMongo.shared().uri(database.getName());
    }

    @Override
    public Store open() {
      return new MongoSetUp(TestMongo.shared().settings().build(), database.getName(), 4)
          .open(true);
    }

    @Override
    public long count(String records) {
      return database.getCollection("sluice_" + records).countDocuments();
    }

    @Override
    public void takeLeaseForGood() {
      var nextToken = Updates.inc("token", 1L);
      var forADay = Updates.set("expiresAt", Instant.now().plus(Duration.ofDays(1)));
      database
          .getCollection("sluice_state")
          .updateOne(Filters.eq("lease"), Updates.combine(nextToken, forADay));
      database.getCollection("sluice_commits").updateOne(Filters.eq("progress"), nextToken);
    }

    @Override
    public Runnable backUp() {
      List<String> names = database.listCollectionNames().into(new ArrayList<>());
      Map<String, List<Document>> copy = new HashMap<>();
      TestMongo.shared()
          .inTransaction(session ->
              names.forEach(name ->
                  copy.put(
                      name, database.getCollection(name).find(session).into(new ArrayList<>()))));
      return () ->
          TestMongo.shared()
              .inTransaction(session ->
                  copy.forEach((name, records) -> {
                    database.getCollection(name).deleteMany(session, new Document());
                    if (!records.isEmpty()) {
                      database.getCollection(name).insertMany(session, records);
                    }
                  }));
    }

    @Override
    public void close() {
      TestMongo.shared().giveBack(database);
    }
  }
}

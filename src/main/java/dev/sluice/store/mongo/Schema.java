package dev.sluice.store.mongo;

import static dev.sluice.store.mongo.Records.ID;
import static dev.sluice.store.mongo.Records.KEY;
import static java.util.Objects.requireNonNull;
import static org.springframework.data.mongodb.core.query.Criteria.where;

import com.mongodb.MongoException;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import dev.sluice.store.LeasedStore;
import dev.sluice.store.Progress;
import dev.sluice.store.StoreFormat;
import dev.sluice.store.StoreUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.springframework.dao.DataAccessException;
import org.springframework.data.domain.Sort;
import org.springframework.data.mongodb.core.MongoTemplate;
import org.springframework.data.mongodb.core.index.Index;
import org.springframework.data.mongodb.core.query.Query;
import org.springframework.data.mongodb.core.query.Update;

/** Checks the server, and brings the collections to the version that this program uses. */
final class Schema {
  static final int VERSION = 2;
  static final String INSTALLATION = "installation";

  /** That of MongoDB 6.0. */
  private static final int OLDEST_WIRE_VERSION = 17;

  private static final int INDEX_NOT_FOUND = 27;
  private static final int COLLECTION_EXISTS = 48;
  private static final int HALF_DELETED = -1;
  private static final Duration DELETION_LEASE = Duration.ofMinutes(1);

  record Installation(String name, int format) {}

  private final Database database;
  private final MongoTemplate template;

  Schema(Database database, MongoTemplate template) {
    this.database = database;
    this.template = template;
  }

  /** Returns the installation's id. */
  String prepare(boolean mayMigrate) {
    if (needsMigration(mayMigrate)) {
      create();
    }
    return installation().orElseThrow().name();
  }

  /** Throws if the store can neither be used nor be brought up to date. */
  boolean needsMigration(boolean mayMigrate) {
    checkServer();
    int found = installation().map(Installation::format).orElse(0);
    if (found == HALF_DELETED) {
      throw new StoreUnavailableException(
          "The deletion of this store was cut short. Run `sluice migrate down` to finish it.",
          null);
    }
    return StoreFormat.needsMigration(found, VERSION, mayMigrate);
  }

  /**
   * Collections cannot be dropped together, so the store is marked first, and the mark goes last.
   */
  Optional<String> delete(Consumer<String> first) {
    Optional<String> id = installation().map(Installation::name);
    if (id.isEmpty()) {
      return id;
    }
    var lease = new Lease(database);
    long token =
        lease
            .take(DELETION_LEASE, LeasedStore.NO_TOKEN)
            .orElseThrow(StoreUnavailableException::leaseIsHeld);
    try {
      database.run(session ->
          lease.fence(token, requireNonNull(session.getServerSession().getIdentifier())));
      first.accept(id.get());
      template.updateFirst(
          Query.query(where(ID).is(INSTALLATION)),
          Update.update("format", HALF_DELETED),
          Table.STATE.collection);
      for (Table table : List.of(Table.values()).reversed()) {
        template.dropCollection(table.collection);
      }
    } finally {
      lease.release(token);
    }
    return id;
  }

  private void checkServer() {
    Document hello = database.adminCommand(new Document("hello", 1));
    if (!hello.containsKey("setName") && !"isdbgrid".equals(hello.get("msg"))) {
      throw new StoreUnavailableException(
          "This MongoDB server is standalone, and Sluice needs the transactions and change streams"
              + " of a replica set. One member is enough: start mongod with --replSet rs0, then run"
              + " rs.initiate() once in mongosh.",
          null);
    }
    if (hello.getInteger("maxWireVersion") < OLDEST_WIRE_VERSION) {
      throw new StoreUnavailableException("Sluice needs MongoDB 6.0 or later. Upgrade it.", null);
    }
  }

  private Optional<Installation> installation() {
    return database.call(session ->
        Optional.ofNullable(
            template
                .withSession(session)
                .findById(INSTALLATION, Installation.class, Table.STATE.collection)));
  }

  /** Each step may be repeated, by several processes at once. The last marks the store as ready. */
  private void create() {
    Set<String> existing = template.getCollectionNames();
    for (Table table : Table.values()) {
      if (!existing.contains(table.collection)) {
        unlessDone(COLLECTION_EXISTS, () -> template.createCollection(table.collection));
      }
    }
    index(Table.CHUNKS, "chunk_headers", new Index(), Records.HEADER);
    // That of format 1, which lacks a field.
    unlessDone(
        INDEX_NOT_FOUND, () -> template.indexOps(Table.CHUNKS.collection).dropIndex("headers"));
    index(Table.LOOKUPS, "entries", new Index(), List.of(KEY, Records.FROM_OP));
    index(Table.LOOKUPS, "ended", new Index().sparse(), List.of(Records.TO_OP));
    index(Table.REQUESTS, "oldest", new Index(), List.of(MongoRequests.MADE_AT));
    index(Table.ROW_STATES, "rows", new Index(), List.of(KEY));
    index(
        Table.WRITE_CHECKPOINTS,
        "pending",
        new Index().sparse(),
        List.of(MongoWriteCheckpoints.PENDING_SINCE));

    var noToken = new BsonInt64(0);
    addRecord(
        Table.COMMITS, Records.PROGRESS, Records.of(Progress.NONE).append(Lease.TOKEN, noToken));
    template.updateFirst(
        Query.query(where(ID).is(Records.PROGRESS).and(Records.REWOUND_AT).exists(false)),
        Update.update(Records.REWOUND_AT, 0L).set(Records.TERM, 0L),
        Table.COMMITS.collection);
    addRecord(Table.STATE, Lease.RECORD, new BsonDocument(Lease.TOKEN, noToken));
    addRecord(Table.STATE, Records.HORIZON, new Document(Records.HORIZON_OP, 0L));
    String name = UUID.randomUUID().toString().replace("-", "").substring(0, 10);
    addRecord(Table.STATE, INSTALLATION, new Document("name", name).append("format", VERSION));
    template.updateFirst(
        Query.query(where(ID).is(INSTALLATION).and("format").gt(0).lt(VERSION)),
        Update.update("format", VERSION),
        Table.STATE.collection);
  }

  /** Runs a step that fails with this code if it has been taken already. */
  private static void unlessDone(int code, Runnable step) {
    try {
      step.run();
    } catch (DataAccessException e) {
      if (!(e.getCause() instanceof MongoException cause && cause.getCode() == code)) {
        throw e;
      }
    }
  }

  private void index(Table table, String name, Index index, List<String> fields) {
    fields.forEach(field -> index.on(field, Sort.Direction.ASC));
    template.indexOps(table.collection).createIndex(index.named(name));
  }

  private void addRecord(Table table, String id, Bson fields) {
    database.run(session ->
        database
            .table(table)
            .updateOne(
                session,
                Records.named(id),
                Updates.setOnInsert(fields),
                new UpdateOptions().upsert(true)));
  }
}

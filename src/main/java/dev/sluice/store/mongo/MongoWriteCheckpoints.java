package dev.sluice.store.mongo;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.exists;
import static dev.sluice.store.mongo.Records.ID;
import static java.util.Objects.requireNonNull;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.ReturnDocument;
import com.mongodb.client.model.Sorts;
import com.mongodb.client.model.UpdateOneModel;
import com.mongodb.client.model.Updates;
import com.mongodb.client.model.WriteModel;
import dev.sluice.store.StoreKey;
import dev.sluice.store.StoreListener;
import dev.sluice.store.WriteCheckpointRequests;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.Document;

/** The collection of devices' write checkpoint numbers. */
final class MongoWriteCheckpoints implements WriteCheckpointRequests {
  static final String NUMBER = "number";

  /** Absent once the number is in the log. */
  static final String PENDING_SINCE = "pendingSince";

  private static final Document OLD = new Document("$ifNull", List.of("$" + NUMBER, 0L));
  private static final FindOneAndUpdateOptions UPSERT =
      new FindOneAndUpdateOptions().upsert(true).returnDocument(ReturnDocument.AFTER);

  private final Database database;
  private final MongoCollection<BsonDocument> numbers;
  private final StoreListener listener;

  MongoWriteCheckpoints(Database database, StoreListener listener) {
    this.database = database;
    this.numbers = database.table(Table.WRITE_CHECKPOINTS);
    this.listener = listener;
  }

  @Override
  public long increment(StoreKey device) {
    return upsert(device, apply("$add", apply("$min", OLD, Long.MAX_VALUE - 1), 1L));
  }

  @Override
  public long raise(StoreKey device, long number) {
    return upsert(device, apply("$max", "$" + NUMBER, number));
  }

  private long upsert(StoreKey device, Document next) {
    Document nowIfHigher =
        apply("$cond", apply("$gt", next, "$" + NUMBER), "$$CLUSTER_TIME", "$$REMOVE");
    var update =
        new Document(NUMBER, next)
            .append(PENDING_SINCE, apply("$ifNull", "$" + PENDING_SINCE, nowIfHigher));
    BsonDocument stored =
        database.call(session ->
            requireNonNull(
                numbers.findOneAndUpdate(
                    session,
                    Records.named(Records.id(device)),
                    List.of(new Document("$set", update)),
                    UPSERT)));
    listener.writeCheckpointRequested();
    return Records.number(stored, NUMBER);
  }

  @Override
  public Map<StoreKey, Long> pending(int limit) {
    Map<StoreKey, Long> pending = new LinkedHashMap<>();
    database.run(session ->
        database
            .find(session, Table.WRITE_CHECKPOINTS, exists(PENDING_SINCE))
            .sort(Sorts.ascending(PENDING_SINCE))
            .limit(limit)
            .forEach(record ->
                pending.put(
                    Records.keyInId(Records.idOf(record)), Records.number(record, NUMBER))));
    return pending;
  }

  @Override
  public void settle(Map<StoreKey, Long> settled) {
    List<WriteModel<BsonDocument>> writes = new ArrayList<>();
    settled.forEach((device, number) ->
        writes.add(
            new UpdateOneModel<>(
                and(eq(ID, Records.id(device)), eq(NUMBER, number)),
                Updates.unset(PENDING_SINCE))));
    if (!writes.isEmpty()) {
      database.run(session -> numbers.bulkWrite(session, writes));
    }
  }

  private static Document apply(String operator, Object... arguments) {
    return new Document(operator, List.of(arguments));
  }
}

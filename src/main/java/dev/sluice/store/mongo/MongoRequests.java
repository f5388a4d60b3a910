package dev.sluice.store.mongo;

import static com.mongodb.client.model.Filters.in;

import com.mongodb.client.model.Sorts;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import dev.sluice.store.RequestQueue;
import dev.sluice.store.StoreListener;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.conversions.Bson;

/** The collection of requests to the leader. */
final class MongoRequests implements RequestQueue {
  static final String MADE_AT = "madeAt";
  private static final String BODY = "body";

  private final Database database;
  private final StoreListener listener;

  MongoRequests(Database database, StoreListener listener) {
    this.database = database;
    this.listener = listener;
  }

  @Override
  public void put(String name, String body) {
    Bson update = Updates.combine(Updates.set(BODY, body), Updates.currentTimestamp(MADE_AT));
    database.run(session ->
        database
            .table(Table.REQUESTS)
            .updateOne(session, Records.named(name), update, new UpdateOptions().upsert(true)));
    listener.requestQueued();
  }

  @Override
  public List<String> take(int limit) {
    List<BsonDocument> found =
        database.call(session ->
            database
                .find(session, Table.REQUESTS, new BsonDocument())
                .sort(Sorts.ascending(MADE_AT))
                .limit(limit)
                .into(new ArrayList<>()));
    if (!found.isEmpty()) {
      // A request that has been put again meanwhile has a later time, and stays.
      database.delete(
          Table.REQUESTS, in(MADE_AT, found.stream().map(one -> one.get(MADE_AT)).toList()));
    }
    return found.stream().map(request -> request.getString(BODY).getValue()).toList();
  }
}

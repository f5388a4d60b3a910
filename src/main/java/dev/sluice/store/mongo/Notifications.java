package dev.sluice.store.mongo;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.exists;
import static com.mongodb.client.model.Filters.ne;
import static com.mongodb.client.model.Filters.or;

import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Projections;
import dev.sluice.store.NotificationLoop;
import dev.sluice.store.StoreListener;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** Follows other processes' writes by a change stream. */
final class Notifications extends NotificationLoop {

  private final Database database;
  private final List<Bson> pipeline;

  Notifications(Database database, String processId, StoreListener listener) {
    super(listener);
    this.database = database;
    pipeline =
        List.of(
            Aggregates.match(
                or(
                    and(
                        insertInto(Table.COMMITS),
                        ne("fullDocument." + CommitTransaction.PROCESS, processId)),
                    and(
                        insertInto(Table.CHUNKS),
                        eq("fullDocument." + MongoCleaner.REPLACEMENT, true)),
                    exists("updateDescription.updatedFields." + Records.REWOUND_AT),
                    insertInto(Table.PLANS),
                    and(eq("ns.coll", Table.REQUESTS.collection), ne("operationType", "delete")),
                    eq("ns.coll", Table.WRITE_CHECKPOINTS.collection))),
            Aggregates.project(Projections.include("ns", "documentKey", "clusterTime")));
  }

  private static Bson insertInto(Table table) {
    return and(eq("ns.coll", table.collection), eq("operationType", "insert"));
  }

  /**
   * The stream starts at a time that reads have reached. Started "now", it would pass over a write
   * that has yet to reach a majority, which the listeners' reads would miss as well.
   */
  @Override
  protected void listen() {
    database.fixedRecord(Table.STATE, Records.HORIZON);
    try (MongoCursor<BsonDocument> events =
        database
            .whole()
            .watch(pipeline)
            .startAtOperationTime(database.seen())
            .withDocumentClass(BsonDocument.class)
            .cursor()) {
      connected();
      while (isOpen() && events.getServerCursor() != null) {
        Set<String> changed = new HashSet<>();
        do {
          note(events.tryNext(), changed);
        } while (events.available() > 0);
        deliver(changed);
      }
    }
  }

  private void note(@Nullable BsonDocument event, Set<String> changed) {
    if (event == null || !event.containsKey("documentKey")) {
      return;
    }
    database.saw(event.getTimestamp("clusterTime"));
    String collection = event.getDocument("ns").getString("coll").getValue();
    if (collection.equals(Table.CHUNKS.collection)) {
      listener.compacted(Records.keyInId(Records.idOf(event.getDocument("documentKey"))));
    } else {
      changed.add(collection);
    }
  }

  private void deliver(Set<String> changed) {
    if (changed.contains(Table.COMMITS.collection)) {
      listener.committedElsewhere();
    }
    if (changed.contains(Table.REQUESTS.collection)) {
      listener.requestQueued();
    }
    if (changed.contains(Table.PLANS.collection)) {
      listener.planSaved();
    }
    if (changed.contains(Table.WRITE_CHECKPOINTS.collection)) {
      listener.writeCheckpointRequested();
    }
  }
}

package dev.sluice.store.mongo;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.ne;
import static com.mongodb.client.model.Filters.or;

import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Projections;
import dev.sluice.store.StoreListener;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows other processes' writes by a change stream, and reopens it for as long as it is open. */
final class Notifications implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Notifications.class);
  private static final Duration RETRY_DELAY = Duration.ofMillis(500);

  private final Database database;
  private final List<Bson> pipeline;
  private final StoreListener listener;
  private final Thread thread;
  private volatile boolean closed;
  private boolean failing;

  Notifications(Database database, String processId, StoreListener listener) {
    this.database = database;
    this.listener = listener;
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
                    insertInto(Table.PLANS),
                    and(eq("ns.coll", Table.REQUESTS.collection), ne("operationType", "delete")),
                    eq("ns.coll", Table.WRITE_CHECKPOINTS.collection))),
            Aggregates.project(Projections.include("ns", "documentKey", "clusterTime")));
    // Interrupting a virtual thread ends its wait on a socket, which is how close() stops it.
    thread = Thread.ofVirtual().name("store-listener").start(this::run);
  }

  private static Bson insertInto(Table table) {
    return and(eq("ns.coll", table.collection), eq("operationType", "insert"));
  }

  private void run() {
    while (!closed) {
      try {
        listen();
      } catch (RuntimeException e) {
        if (!closed && !failing) {
          LOG.warn("Lost the storage database's notifications; reconnecting: {}", e.getMessage());
        }
        failing = true;
      }
      try {
        Thread.sleep(RETRY_DELAY);
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  /**
   * The stream starts at a time that reads have reached. Started "now", it would pass over a write
   * that has yet to reach a majority, which the listeners' reads would miss as well.
   */
  private void listen() {
    database.fixedRecord(Table.STATE, Records.HORIZON);
    try (MongoCursor<BsonDocument> events =
        database
            .whole()
            .watch(pipeline)
            .startAtOperationTime(database.seen())
            .withDocumentClass(BsonDocument.class)
            .cursor()) {
      failing = false;
      listener.committedElsewhere();
      listener.planSaved();
      listener.writeCheckpointRequested();
      listener.requestQueued();
      while (!closed && events.getServerCursor() != null) {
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

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
  }
}

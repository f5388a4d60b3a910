package dev.sluice.store.mongo;

import static com.mongodb.client.model.Filters.in;
import static dev.sluice.store.mongo.Records.ID;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Sorts;
import dev.sluice.store.RowState;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;

/** Reads what the leader remembers of source rows. */
final class RowStateQueries {
  private final Database database;
  private final Values values;

  RowStateQueries(Database database) {
    this.database = database;
    this.values = new Values(database);
  }

  List<RowState> rowStates(Collection<StoreKey> rows) {
    List<RowState> states = new ArrayList<>();
    for (List<StoreKey> some : Database.perCommand(rows)) {
      database.run(session ->
          database
              .find(session, Table.ROW_STATES, Records.withKeys(some))
              .forEach(record -> states.add(rowState(session, record))));
    }
    return states;
  }

  List<RowState> rowStatesAfter(StoreKey after, int maxRows) {
    return database.call(session -> {
      List<RowState> states = new ArrayList<>();
      try (MongoCursor<BsonDocument> records =
          database
              .find(session, Table.ROW_STATES, Records.after(after))
              .sort(Sorts.ascending(ID))
              .batchSize(Math.min(maxRows, Database.RECORDS_PER_REPLY) + 1)
              .cursor()) {
        int rows = 0;
        while (records.hasNext()) {
          RowState state = rowState(session, records.next());
          boolean newRow = states.isEmpty() || !states.getLast().row().equals(state.row());
          if (newRow && ++rows > maxRows) {
            break;
          }
          states.add(state);
        }
      }
      return states;
    });
  }

  Map<StoreKey, byte[]> heldValues(Collection<StoreKey> rows) {
    Map<StoreKey, byte[]> held = new HashMap<>();
    for (List<String> ids : Database.perCommand(rows.stream().map(Records::id).toList())) {
      database.run(session ->
          database
              .find(session, Table.HELD_VALUES, in(ID, ids))
              .forEach(record ->
                  held.put(Records.keyInId(Records.idOf(record)), values.get(session, record))));
    }
    return held;
  }

  private RowState rowState(ClientSession session, BsonDocument record) {
    return new RowState(
        Records.keyOf(record),
        record.getInt32(Records.DEFINITION).getValue(),
        values.get(session, record));
  }
}

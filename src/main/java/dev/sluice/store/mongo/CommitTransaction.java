package dev.sluice.store.mongo;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.in;
import static dev.sluice.store.mongo.Records.ID;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.bulk.BulkWriteResult;
import com.mongodb.client.ClientSession;
import com.mongodb.client.model.DeleteManyModel;
import com.mongodb.client.model.InsertOneModel;
import com.mongodb.client.model.ReplaceOneModel;
import com.mongodb.client.model.ReplaceOptions;
import com.mongodb.client.model.UpdateOneModel;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import com.mongodb.client.model.WriteModel;
import dev.sluice.store.Batch;
import dev.sluice.store.Chunk;
import dev.sluice.store.CommitCodec;
import dev.sluice.store.LookupEntry;
import dev.sluice.store.RowState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonString;

/**
 * Writes a batch, with one command for each collection that it touches and kind of write.
 *
 * <p>The fence comes first. It keeps the progress record locked until the transaction ends, which
 * is what a takeover waits for.
 */
final class CommitTransaction {
  /** The process that made a commit. */
  static final String PROCESS = "process";

  private static final ReplaceOptions OR_INSERT = new ReplaceOptions().upsert(true);
  private static final UpdateOptions UPSERT = new UpdateOptions().upsert(true);

  private final Database database;
  private final Values values;
  private final ClientSession session;

  CommitTransaction(Database database, ClientSession session) {
    this.database = database;
    this.values = new Values(database);
    this.session = session;
  }

  void write(Batch batch, long token, long rewoundAt, String processId) {
    passFence(batch, token, rewoundAt, processId);
    writeChunks(batch.chunks());
    writeStates(batch);
    writeLookups(batch);
    Map<String, byte[]> held = new HashMap<>();
    batch.heldValues().forEach((row, value) -> held.put(Records.id(row), value));
    replaceOrDelete(Table.HELD_VALUES, held);
    Map<String, byte[]> documents = new HashMap<>();
    batch.documents().forEach((name, text) -> documents.put(name, text.getBytes(UTF_8)));
    replaceOrDelete(Table.DOCUMENTS, documents);
  }

  /**
   * With another token, sequence number or rewind stored, the first upsert collides with the
   * progress record. The server then ends the transaction by itself, so a former leader that pauses
   * here holds no lock.
   */
  private void passFence(Batch batch, long token, long rewoundAt, String processId) {
    var id = new BsonDocument(ID, new BsonInt64(batch.progress().sequence()));
    BsonDocument commit =
        id.clone()
            .append(PROCESS, new BsonString(processId))
            .append(Records.TERM, new BsonInt64(token));
    values.put(session, Table.COMMITS, commit, CommitCodec.encode(batch.commit()));
    BulkWriteResult result =
        database
            .table(Table.COMMITS)
            .bulkWrite(
                session,
                List.of(
                    new UpdateOneModel<>(
                        and(
                            Records.progressAt(batch.progress().sequence() - 1, rewoundAt),
                            eq(Lease.TOKEN, token)),
                        new BsonDocument(
                            "$set",
                            Records.of(batch.progress())
                                .append(Records.TERM, new BsonInt64(token))),
                        UPSERT),
                    new UpdateOneModel<>(id, Updates.setOnInsert(commit), UPSERT)));
    if (result.getUpserts().size() != 1 || result.getUpserts().getFirst().getIndex() != 1) {
      throw new IllegalStateException(
          "Commit " + batch.progress().sequence() + " does not follow what the store holds.");
    }
  }

  private void writeChunks(List<Chunk> chunks) {
    List<WriteModel<BsonDocument>> writes = new ArrayList<>();
    for (Chunk chunk : chunks) {
      writes.add(
          new InsertOneModel<>(
              values.put(session, Table.CHUNKS, Records.of(chunk.header()), chunk.body())));
    }
    send(Table.CHUNKS, writes);
  }

  private void writeStates(Batch batch) {
    List<WriteModel<BsonDocument>> writes = new ArrayList<>();
    // In key order, neighbouring inserts share index pages.
    batch.addedStates().stream()
        .sorted(Comparator.comparing(RowState::row))
        .forEachOrdered(state -> writes.add(new InsertOneModel<>(recordOf(state))));
    batch.changedStates().forEach(state -> writes.add(replacement(recordOf(state))));
    addDeletes(writes, batch.removedStates().stream().map(Records::id).toList());
    send(Table.ROW_STATES, writes);
  }

  private BsonDocument recordOf(RowState state) {
    BsonDocument record =
        Records.keyed(Records.id(state), state.row())
            .append(Records.DEFINITION, new BsonInt32(state.definition()));
    return values.put(session, Table.ROW_STATES, record, state.entry());
  }

  private void writeLookups(Batch batch) {
    List<WriteModel<BsonDocument>> writes = new ArrayList<>();
    for (LookupEntry entry : batch.addedLookups()) {
      BsonDocument record =
          Records.keyed(Records.id(entry.key(), entry.fromOp()), entry.key())
              .append(Records.FROM_OP, new BsonInt64(entry.fromOp()));
      if (entry.toOp() != LookupEntry.OPEN) {
        record.append(Records.TO_OP, new BsonInt64(entry.toOp()));
      }
      writes.add(new InsertOneModel<>(values.put(session, Table.LOOKUPS, record, entry.value())));
    }
    for (LookupEntry entry : batch.endedLookups()) {
      writes.add(
          new UpdateOneModel<>(
              Records.named(Records.id(entry.key(), entry.fromOp())),
              Updates.set(Records.TO_OP, entry.toOp())));
    }
    send(Table.LOOKUPS, writes);
  }

  private void replaceOrDelete(Table table, Map<String, byte[]> valuesById) {
    List<WriteModel<BsonDocument>> writes = new ArrayList<>();
    List<String> deleted = new ArrayList<>();
    valuesById.forEach((id, value) -> {
      if (value.length == 0) {
        deleted.add(id);
      } else {
        writes.add(replacement(values.put(session, table, Records.named(id), value)));
      }
    });
    addDeletes(writes, deleted);
    send(table, writes);
  }

  private static WriteModel<BsonDocument> replacement(BsonDocument record) {
    return new ReplaceOneModel<>(Records.named(Records.idOf(record)), record, OR_INSERT);
  }

  private static void addDeletes(List<WriteModel<BsonDocument>> writes, List<String> ids) {
    Database.perCommand(ids).forEach(some -> writes.add(new DeleteManyModel<>(in(ID, some))));
  }

  /**
   * In order, which stops at a failed write. A command after it would only report a retryable
   * fault.
   */
  private void send(Table table, List<WriteModel<BsonDocument>> writes) {
    if (!writes.isEmpty()) {
      database.table(table).bulkWrite(session, writes);
    }
  }
}

package dev.sluice.store.mongo;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gt;
import static com.mongodb.client.model.Filters.gte;
import static com.mongodb.client.model.Filters.in;
import static com.mongodb.client.model.Filters.lt;
import static com.mongodb.client.model.Filters.lte;
import static com.mongodb.client.model.Filters.or;
import static dev.sluice.store.mongo.Records.ID;
import static java.util.Objects.requireNonNull;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.Sorts;
import com.mongodb.client.model.Updates;
import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkGoneException;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.LogCleaner;
import dev.sluice.store.OwnerDeletion;
import dev.sluice.store.StoreKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.conversions.Bson;

/** Deletes dead data. MongoDB's deletes take no limit, so each slice is first looked up. */
final class MongoCleaner implements LogCleaner {
  /** Marks a chunk that has taken the place of others. */
  static final String REPLACEMENT = "replacement";

  private final Database database;

  private final OwnerDeletion owned;

  MongoCleaner(Database database) {
    this.database = database;

    owned =
        new OwnerDeletion(
            Stream.of(Table.CHUNKS, Table.LOOKUPS, Table.ROW_STATES, Table.HELD_VALUES)
                .<OwnerDeletion.Table>map(
                    table -> (first, limit) -> deleteFrom(table, first, limit))
                .toList());
  }

  @Override
  public void raiseHorizon(long op) {
    database.run(session ->
        database
            .table(Table.STATE)
            .updateOne(session, eq(ID, Records.HORIZON), Updates.max(Records.HORIZON_OP, op)));
  }

  @Override
  public boolean pruneLookups(int limit) {
    long horizon =
        Records.number(database.fixedRecord(Table.STATE, Records.HORIZON), Records.HORIZON_OP);
    return deleteSome(Table.LOOKUPS, Records.TO_OP, horizon, limit);
  }

  /** Every round of cleaning ends with this call, so it takes the pieces of long values too. */
  @Override
  public boolean pruneCommits(long sequence, int limit) {
    boolean more = deleteSome(Table.COMMITS, ID, sequence, limit);
    if (!more) {
      new Values(database).deleteOrphans();
    }
    return more;
  }

  private boolean deleteSome(Table table, String field, long upTo, int limit) {
    List<BsonValue> ids =
        database.call(session ->
            database
                .find(session, table, lte(field, upTo))
                .projection(Projections.include(ID))
                .sort(Sorts.ascending(field))
                .limit(limit)
                .map(record -> requireNonNull(record.get(ID)))
                .into(new ArrayList<>()));
    Database.perCommand(ids).forEach(some -> database.delete(table, in(ID, some)));
    return ids.size() == limit;
  }

  @Override
  public boolean deleteOwned(int owner, int limit) {
    return owned.deleteSome(owner, limit);
  }

  private List<StoreKey> deleteFrom(Table table, StoreKey first, int limit) {
    List<String> ids =
        database.firstIds(
            table, and(gte(ID, Records.id(first)), Records.withinOwner(first)), limit);
    if (!ids.isEmpty()) {
      database.delete(table, and(gte(ID, ids.getFirst()), lte(ID, ids.getLast())));
    }
    return ids.stream().map(Records::keyInId).toList();
  }

  /** The delete tests each entry's newest version, so one that a commit has just filled is kept. */
  @Override
  public Optional<StoreKey> sweepRowStates(
      StoreKey after, Set<Integer> retired, Set<Integer> filled, int limit) {
    List<String> page = database.firstIds(Table.ROW_STATES, Records.after(after), limit);
    if (page.isEmpty()) {
      return Optional.empty();
    }
    StoreKey last = Records.keyInId(page.getLast());
    Bson tombstone = and(in(Records.DEFINITION, filled), eq(Values.VALUE, new byte[0]));
    database.delete(
        Table.ROW_STATES,
        and(
            gte(ID, page.getFirst()),
            lt(ID, Records.idAfter(last)),
            or(in(Records.DEFINITION, retired), tombstone)));
    return page.size() == limit ? Optional.of(last) : Optional.empty();
  }

  @Override
  public List<StoreKey> heldRowsAfter(StoreKey after, int limit) {
    return database.firstIds(Table.HELD_VALUES, Records.after(after), limit).stream()
        .map(Records::keyInId)
        .toList();
  }

  @Override
  public void deleteDocument(String name) {
    database.delete(Table.DOCUMENTS, Records.named(name));
  }

  @Override
  public void replaceChunks(List<ChunkHeader> replaced, Chunk chunk) {
    ChunkHeader header = chunk.header();
    Bson run =
        and(
            Records.withKeys(List.of(header.bucket())),
            gte(Records.LAST_OP, replaced.getFirst().firstOp()),
            lte(Records.LAST_OP, header.lastOp()));
    MongoCollection<BsonDocument> chunks = database.table(Table.CHUNKS);
    database.transaction(session -> {
      Set<ChunkHeader> stored =
          database
              .find(session, Table.CHUNKS, run)
              .projection(Records.ONLY_HEADER)
              .map(Records::header)
              .into(new HashSet<>());
      if (!stored.equals(new HashSet<>(replaced))) {
        throw new ChunkGoneException(List.of(header.bucket()));
      }
      chunks.deleteMany(session, run);
      BsonDocument record = Records.of(header).append(REPLACEMENT, BsonBoolean.TRUE);
      return chunks.insertOne(
          session, new Values(database).put(session, Table.CHUNKS, record, chunk.body()));
    });
  }

  /** Each read skips what is left of the last bucket. A distinct would read to the very end. */
  @Override
  public List<StoreKey> bucketsAfter(StoreKey after, int limit) {
    List<StoreKey> buckets = new ArrayList<>();
    while (buckets.size() < limit) {
      StoreKey last = buckets.isEmpty() ? after : buckets.getLast();
      List<String> ids = database.firstIds(Table.CHUNKS, gt(ID, Records.idAfter(last)), limit);
      ids.stream()
          .map(Records::keyInId)
          .distinct()
          .limit(limit - buckets.size())
          .forEachOrdered(buckets::add);
      if (ids.size() < limit) {
        break;
      }
    }
    return buckets;
  }
}

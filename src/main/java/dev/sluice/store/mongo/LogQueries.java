package dev.sluice.store.mongo;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gt;
import static com.mongodb.client.model.Filters.gte;
import static com.mongodb.client.model.Filters.in;
import static com.mongodb.client.model.Filters.lte;
import static com.mongodb.client.model.Filters.not;
import static dev.sluice.store.mongo.Records.ID;
import static dev.sluice.store.mongo.Records.KEY;
import static java.util.Objects.requireNonNull;

import com.mongodb.ReadConcern;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.Sorts;
import com.mongodb.client.model.Updates;
import dev.sluice.store.BehindHorizonException;
import dev.sluice.store.Chunk;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.CommitCodec;
import dev.sluice.store.Head;
import dev.sluice.store.LeasedStore.TermCommit;
import dev.sluice.store.StoreKey;
import dev.sluice.store.StoreSizes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.conversions.Bson;

/** The reads of the log that any process may make. */
final class LogQueries {
  private final Database database;
  private final Values values;

  LogQueries(Database database) {
    this.database = database;
    this.values = new Values(database);
  }

  Head.WithProgress head() {
    BsonDocument progress = database.fixedRecord(Table.COMMITS, Records.PROGRESS);
    return new Head.WithProgress(Records.head(progress), Records.progress(progress));
  }

  boolean rewind(long sequence, long formerRewoundAt, long rewoundAt) {
    Bson unchanged = Records.progressAt(sequence, formerRewoundAt);
    Bson rewind = Updates.set(Records.REWOUND_AT, rewoundAt);
    return database.call(session ->
        database.table(Table.COMMITS).updateOne(session, unchanged, rewind).getMatchedCount() == 1);
  }

  /** The pieces of long values count as chunks, which most of them are. */
  StoreSizes sizes() {
    return new StoreSizes(
        bytesOf(Table.CHUNKS) + bytesOf(Table.PIECES),
        bytesOf(Table.LOOKUPS),
        bytesOf(Table.ROW_STATES) + bytesOf(Table.HELD_VALUES));
  }

  private long bytesOf(Table table) {
    List<Bson> stats =
        List.of(
            BsonDocument.parse("{$collStats: {storageStats: {}}}"),
            BsonDocument.parse("{$group: {_id: null, bytes: {$sum: '$storageStats.totalSize'}}}"));
    return database.inSession(session ->
        Records.number(
            requireNonNull(database.table(table).aggregate(session, stats).first()), "bytes"));
  }

  List<TermCommit> commitsAfter(long sequence, int limit) {
    return database.call(session ->
        database
            .find(session, Table.COMMITS, gt(ID, sequence))
            .sort(Sorts.ascending(ID))
            .limit(limit)
            .map(record ->
                new TermCommit(
                    Records.term(record), CommitCodec.decode(values.get(session, record))))
            .into(new ArrayList<>()));
  }

  List<ChunkHeader> headers(Collection<StoreKey> buckets, long upToOp, Head seen) {
    List<ChunkHeader> headers = new ArrayList<>();
    for (List<StoreKey> some : atLeastOneCommand(buckets)) {
      List<Bson> query =
          List.of(
              Aggregates.match(and(Records.withKeys(some), lte(Records.LAST_OP, upToOp))),
              Aggregates.sort(Sorts.ascending(KEY, Records.LAST_OP)),
              Aggregates.project(Records.ONLY_HEADER));
      readAsOf(
          upToOp, seen, Table.CHUNKS, query, (_, record) -> headers.add(Records.header(record)));
    }
    return headers;
  }

  List<Chunk> chunks(Collection<ChunkHeader> headers) {
    Set<ChunkHeader> wanted = new HashSet<>(headers);
    List<Chunk> chunks = new ArrayList<>();
    for (List<String> ids : Database.perCommand(headers.stream().map(Records::id).toList())) {
      database.run(session ->
          database
              .find(session, Table.CHUNKS, in(ID, ids))
              .forEach(record -> {
                ChunkHeader header = Records.header(record);
                if (wanted.contains(header)) {
                  values
                      .find(session, record)
                      .ifPresent(body -> chunks.add(new Chunk(header, body)));
                }
              }));
    }
    return chunks;
  }

  /** Repeats are dropped here, for the server would group all entries before it saw the limit. */
  Map<StoreKey, List<byte[]>> lookups(
      Collection<StoreKey> keys, long asOfOp, int limit, Head seen) {
    record Pair(StoreKey key, BsonBinary value) {}
    Set<Pair> pairs = new LinkedHashSet<>();
    for (List<StoreKey> some : atLeastOneCommand(keys)) {
      Bson valid = and(lte(Records.FROM_OP, asOfOp), not(lte(Records.TO_OP, asOfOp)));
      List<Bson> query =
          List.of(
              Aggregates.match(and(Records.withKeys(some), valid)),
              Aggregates.project(
                  Projections.fields(
                      Projections.include(KEY, Values.VALUE, Values.SPLIT),
                      Projections.excludeId())));
      readAsOf(
          asOfOp,
          seen,
          Table.LOOKUPS,
          query,
          (session, record) -> {
            if (pairs.size() < limit) {
              byte[] value =
                  values
                      .find(session, record)
                      .orElseThrow(() -> new BehindHorizonException(asOfOp));
              pairs.add(new Pair(Records.keyOf(record), new BsonBinary(value)));
            }
            return pairs.size() < limit;
          });
    }
    Map<StoreKey, List<byte[]>> found = new HashMap<>();
    for (Pair pair : pairs) {
      found.computeIfAbsent(pair.key(), _ -> new ArrayList<>()).add(pair.value().getData());
    }
    return found;
  }

  /** The horizon is checked even if no key is asked for. */
  private static List<List<StoreKey>> atLeastOneCommand(Collection<StoreKey> keys) {
    return keys.isEmpty() ? List.of(List.of()) : Database.perCommand(keys);
  }

  /**
   * Reads the horizon, the progress and the records in one snapshot, while the reader returns true.
   * A plain cursor could meet both a chunk and the one that replaces it.
   */
  private void readAsOf(
      long op,
      Head seen,
      Table table,
      List<Bson> query,
      BiPredicate<ClientSession, BsonDocument> reader) {
    Bson sameHistory =
        and(
            eq(ID, Records.PROGRESS),
            eq(Records.TERM, seen.term()),
            gte(Records.SEQUENCE, seen.sequence()),
            eq(Records.REWOUND_AT, seen.rewoundAt()));
    List<Bson> pipeline =
        List.of(
            Aggregates.match(and(eq(ID, Records.HORIZON), gt(Records.HORIZON_OP, op))),
            Aggregates.unionWith(Table.COMMITS.collection, List.of(Aggregates.match(sameHistory))),
            Aggregates.unionWith(table.collection, query));
    var state = database.table(Table.STATE).withReadConcern(ReadConcern.SNAPSHOT);
    database.inSession(session -> {
      try (MongoCursor<BsonDocument> records =
          state.aggregate(session, pipeline).batchSize(Database.RECORDS_PER_REPLY).cursor()) {
        // The horizon's record would come first, if it matched.
        if (!records.hasNext() || !records.next().containsKey(Records.SEQUENCE)) {
          throw new BehindHorizonException(op);
        }
        boolean wanted = true;
        while (wanted && records.hasNext()) {
          wanted = reader.test(session, records.next());
        }
        return wanted;
      }
    });
  }
}

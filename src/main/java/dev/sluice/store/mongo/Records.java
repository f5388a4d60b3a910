package dev.sluice.store.mongo;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.gt;
import static com.mongodb.client.model.Filters.in;
import static com.mongodb.client.model.Filters.lt;

import com.mongodb.client.model.Projections;
import dev.sluice.store.Checkpoint;
import dev.sluice.store.ChunkHeader;
import dev.sluice.store.Head;
import dev.sluice.store.LastTransaction;
import dev.sluice.store.Progress;
import dev.sluice.store.RowState;
import dev.sluice.store.StoreKey;
import java.util.HexFormat;
import java.util.List;
import org.bson.BsonBinary;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.conversions.Bson;

/**
 * The stored form of keys, chunk headers and progress.
 *
 * <p>MongoDB sorts binary values by length first, so the field {@code key} serves only to find
 * equal keys. Order comes from the id: the key in hex, a slash, which sorts before every digit, and
 * a number of fixed width.
 */
final class Records {
  static final String ID = "_id";
  static final String KEY = "key";
  static final String LAST_OP = "lastOp";
  static final String FROM_OP = "fromOp";

  /** Absent while a lookup entry is open, which keeps it out of the index of ended ones. */
  static final String TO_OP = "toOp";

  static final String DEFINITION = "definition";

  /** Absent from the chunks of format 1, any of which may supersede. */
  private static final String SUPERSEDES = "supersedes";

  /** The fields of a chunk's header. An index has them all, so reading them loads no body. */
  static final List<String> HEADER =
      List.of(
          KEY,
          LAST_OP,
          "firstOp",
          "count",
          "checksum",
          "bytes",
          "position",
          "compactedAt",
          SUPERSEDES);

  static final Bson ONLY_HEADER =
      Projections.fields(Projections.include(HEADER), Projections.excludeId());

  static final String PROGRESS = "progress";
  static final String SEQUENCE = "sequence";

  /** In the progress and in a commit's record, the fencing token under which it was made. */
  static final String TERM = "term";

  static final String REWOUND_AT = "rewoundAt";
  static final String HORIZON = "horizon";
  static final String HORIZON_OP = "op";

  private static final HexFormat HEX = HexFormat.of();

  private Records() {}

  static String id(StoreKey key) {
    return HEX.formatHex(key.bytes()) + '/';
  }

  static String id(StoreKey key, long op) {
    return id(key) + HEX.toHexDigits(op);
  }

  static String id(ChunkHeader header) {
    return id(header.bucket(), header.lastOp());
  }

  static String id(RowState state) {
    return id(state.row()) + HEX.toHexDigits(state.definition());
  }

  /** Sorts after the ids of this key, and before those of every later key. */
  static String idAfter(StoreKey key) {
    return HEX.formatHex(key.bytes()) + '0';
  }

  /** Matches the ids before those of the next owner. */
  static Bson withinOwner(StoreKey key) {
    return lt(ID, id(StoreKey.before(key.owner() + 1)));
  }

  /** Matches the records of the later keys of the same owner. */
  static Bson after(StoreKey key) {
    return and(gt(ID, idAfter(key)), withinOwner(key));
  }

  static StoreKey keyInId(String id) {
    return new StoreKey(HEX.parseHex(id, 0, id.indexOf('/')));
  }

  static String idOf(BsonDocument record) {
    return record.getString(ID).getValue();
  }

  static StoreKey keyOf(BsonDocument record) {
    return new StoreKey(record.getBinary(KEY).getData());
  }

  static Bson withKeys(List<StoreKey> keys) {
    return in(KEY, keys.stream().map(key -> new BsonBinary(key.bytes())).toList());
  }

  static BsonDocument named(String id) {
    return new BsonDocument(ID, new BsonString(id));
  }

  static BsonDocument keyed(String id, StoreKey key) {
    return named(id).append(KEY, new BsonBinary(key.bytes()));
  }

  static BsonDocument of(ChunkHeader header) {
    return keyed(id(header), header.bucket())
        .append(LAST_OP, new BsonInt64(header.lastOp()))
        .append("firstOp", new BsonInt64(header.firstOp()))
        .append("count", new BsonInt32(header.count()))
        .append("checksum", new BsonInt32(header.checksum()))
        .append("bytes", new BsonInt32(header.bytes()))
        .append("position", new BsonInt64(header.position()))
        .append("compactedAt", new BsonInt64(header.compactedAt()))
        .append(SUPERSEDES, BsonBoolean.valueOf(header.supersedes()));
  }

  static ChunkHeader header(BsonDocument record) {
    return new ChunkHeader(
        keyOf(record),
        number(record, "firstOp"),
        number(record, LAST_OP),
        record.getInt32("count").getValue(),
        record.getInt32("checksum").getValue(),
        record.getInt32("bytes").getValue(),
        number(record, "position"),
        number(record, "compactedAt"),
        !BsonBoolean.FALSE.equals(record.get(SUPERSEDES)));
  }

  static BsonDocument of(Progress progress) {
    return new BsonDocument(SEQUENCE, new BsonInt64(progress.sequence()))
        .append(LAST_OP, new BsonInt64(progress.lastOp()))
        .append("checkpointOp", new BsonInt64(progress.checkpoint().op()))
        .append("checkpointPosition", new BsonInt64(progress.checkpoint().position()))
        .append("checkpointLayout", new BsonInt32(progress.checkpoint().layout()))
        .append("position", new BsonInt64(progress.position()))
        .append("partialTransaction", new BsonInt64(progress.partialTransaction()))
        .append("partialChanges", new BsonInt64(progress.partialChanges()))
        .append("aheadUntil", new BsonInt64(progress.aheadUntil()))
        .append("lastTransaction", new BsonInt64(progress.lastTransaction().commitPosition()))
        .append("lastCommittedAt", new BsonInt64(progress.lastTransaction().committedAt()));
  }

  static Progress progress(BsonDocument record) {
    return new Progress(
        number(record, SEQUENCE),
        number(record, LAST_OP),
        new Checkpoint(
            number(record, "checkpointOp"),
            number(record, "checkpointPosition"),
            record.getInt32("checkpointLayout").getValue()),
        number(record, "position"),
        number(record, "partialTransaction"),
        number(record, "partialChanges"),
        number(record, "aheadUntil"),
        new LastTransaction(number(record, "lastTransaction"), number(record, "lastCommittedAt")));
  }

  static Head head(BsonDocument progress) {
    return new Head(term(progress), number(progress, SEQUENCE), number(progress, REWOUND_AT));
  }

  /** The commits of format 1 have none. */
  static long term(BsonDocument record) {
    return record.containsKey(TERM) ? number(record, TERM) : 0;
  }

  /** Matches the progress record if it has these. */
  static Bson progressAt(long sequence, long rewoundAt) {
    return and(eq(ID, PROGRESS), eq(SEQUENCE, sequence), eq(REWOUND_AT, rewoundAt));
  }

  static long number(BsonDocument record, String field) {
    return record.getNumber(field).longValue();
  }
}

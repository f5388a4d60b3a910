package dev.sluice.store.mongo;

import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.exists;
import static com.mongodb.client.model.Filters.gt;
import static com.mongodb.client.model.Filters.in;
import static com.mongodb.client.model.Filters.lt;
import static dev.sluice.store.mongo.Records.ID;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.mongodb.client.ClientSession;
import com.mongodb.client.model.Filters;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Puts bytes of any length into records, which MongoDB limits to 16 MB.
 *
 * <p>A long value is written in pieces, under a name that is never used again. They are written
 * beside the record's transaction, which would have to hold them in the server's cache. Replacing
 * or deleting a record leaves them behind for {@link #deleteOrphans}, so that the usual, short
 * values pay nothing.
 */
final class Values {
  static final String VALUE = "value";

  /** In place of the value, the name of its pieces. */
  static final String SPLIT = "split";

  private static final int MAX_WHOLE_BYTES = 1 << 20;

  /**
   * Once a transaction holds this much, as when one large row goes to many buckets, shorter values
   * go beside it too.
   */
  private static final int CROWDED_BYTES = 16 << 20;

  private static final int MAX_WHOLE_BYTES_IF_CROWDED = 16 << 10;
  private static final int PIECE_BYTES = 8 << 20;

  /** By then, a transaction that has written pieces and has not committed never will. */
  private static final Duration ABANDONED_AFTER = Duration.ofDays(1);

  private static final String TABLE = "table";
  private static final String RECORD = "record";

  /** Names the pieces of one value. The time is the server's, in seconds. */
  private record Name(int writtenAt, int bytes, String random) {
    static Name parse(String text) {
      String[] parts = text.split(":", 3);
      return new Name(Integer.parseUnsignedInt(parts[0]), Integer.parseInt(parts[1]), parts[2]);
    }

    String text() {
      return Integer.toUnsignedString(writtenAt) + ":" + bytes + ":" + random;
    }
  }

  private final Database database;
  private long wholeBytes;

  /** An instance that writes serves one transaction. */
  Values(Database database) {
    this.database = database;
  }

  /** Adds the value to a record that the transaction is about to write. */
  BsonDocument put(ClientSession transaction, Table table, BsonDocument record, byte[] value) {
    String split = splitIfLong(transaction, table, requireNonNull(record.get(ID)), value);
    return split == null
        ? record.append(VALUE, new BsonBinary(value))
        : record.append(SPLIT, new BsonString(split));
  }

  /** Returns the name of the pieces, or null if the value fits into its record. */
  @Nullable String splitIfLong(ClientSession transaction, Table table, BsonValue id, byte[] value) {
    if (value.length
        <= (wholeBytes < CROWDED_BYTES ? MAX_WHOLE_BYTES : MAX_WHOLE_BYTES_IF_CROWDED)) {
      wholeBytes += value.length;
      return null;
    }
    String name =
        new Name(database.seen().getTime(), value.length, UUID.randomUUID().toString()).text();
    database
        .table(Table.SPLIT_VALUES)
        .insertOne(
            transaction,
            Records.named(name).append(TABLE, new BsonString(table.name())).append(RECORD, id));
    for (int start = 0; start < value.length; start += PIECE_BYTES) {
      byte[] piece = Arrays.copyOfRange(value, start, Math.min(value.length, start + PIECE_BYTES));
      database
          .table(Table.PIECES)
          .insertOne(pieceId(name, start).append(VALUE, new BsonBinary(piece)));
    }
    return name;
  }

  byte[] get(ClientSession session, BsonDocument record) {
    return find(session, record).orElseThrow(Values::gone);
  }

  /** For the two fields as Spring Data maps them. */
  byte[] get(ClientSession session, byte @Nullable [] value, @Nullable String split) {
    return split == null ? requireNonNull(value) : join(session, split).orElseThrow(Values::gone);
  }

  /** Empty if the record has been replaced or deleted since it was read, and its pieces too. */
  Optional<byte[]> find(ClientSession session, BsonDocument record) {
    return record.get(VALUE) instanceof BsonBinary value
        ? Optional.of(value.getData())
        : join(session, record.getString(SPLIT).getValue());
  }

  private Optional<byte[]> join(ClientSession session, String name) {
    var value = ByteBuffer.allocate(Name.parse(name).bytes());
    while (value.hasRemaining()) {
      BsonDocument piece =
          database.find(session, Table.PIECES, pieceId(name, value.position())).first();
      if (piece == null) {
        return Optional.empty();
      }
      value.put(piece.getBinary(VALUE).getData());
    }
    return Optional.of(value.array());
  }

  /** Deletes the pieces that no record names, and none ever will. */
  void deleteOrphans() {
    List<String> pieces = database.firstIds(Table.PIECES, gt(ID, ""), Integer.MAX_VALUE);
    if (pieces.isEmpty()) {
      return;
    }
    int now = database.seen().getTime();
    List<BsonDocument> committed =
        database.call(session ->
            database.find(session, Table.SPLIT_VALUES, Filters.empty()).into(new ArrayList<>()));
    Set<String> orphans = new HashSet<>();
    pieces.stream()
        .map(id -> id.substring(0, id.indexOf('/')))
        .filter(name -> now - Name.parse(name).writtenAt() > ABANDONED_AFTER.toSeconds())
        .forEach(orphans::add);
    committed.forEach(split -> orphans.add(Records.idOf(split)));
    committed.stream()
        .collect(groupingBy(split -> Table.valueOf(split.getString(TABLE).getValue())))
        .forEach((table, splits) -> orphans.removeAll(namesInUse(table, splits)));
    for (String name : orphans) {
      database.delete(Table.PIECES, and(gt(ID, name + '/'), lt(ID, name + '0')));
      database.delete(Table.SPLIT_VALUES, Records.named(name));
    }
  }

  private Set<String> namesInUse(Table table, List<BsonDocument> splits) {
    Set<String> names = new HashSet<>();
    for (var ids :
        Database.perCommand(
            splits.stream().map(split -> requireNonNull(split.get(RECORD))).toList())) {
      database.run(session ->
          database
              .find(session, table, and(in(ID, ids), exists(SPLIT)))
              .forEach(record -> names.add(record.getString(SPLIT).getValue())));
    }
    return names;
  }

  private static BsonDocument pieceId(String name, int start) {
    return Records.named(name + '/' + start);
  }

  private static IllegalStateException gone() {
    return new IllegalStateException("A long value was replaced while it was being read.");
  }
}

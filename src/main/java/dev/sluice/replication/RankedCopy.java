package dev.sluice.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.store.StoreKey;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * What a definition that ranks above another has sent of one source row, kept so that it can be
 * sent again. The copy is a held value, and a lookup entry leads to it. The definition owns both.
 *
 * @param type the table name that clients see, as UTF-8
 */
record RankedCopy(byte[] type, long subkey, List<Placement> buckets, byte[] data) {
  /**
   * The value of the lookup entry, which so stays the same through most updates.
   *
   * @param sizeBits the copy is smaller than 2 to this power
   */
  record Reference(long subkey, int sizeBits) {
    static Reference decode(byte[] value) {
      var in = ByteBuffer.wrap(value);
      return new Reference(in.getLong(), in.get());
    }

    byte[] encode() {
      return ByteBuffer.allocate(Long.BYTES + 1).putLong(subkey).put((byte) sizeBits).array();
    }
  }

  static StoreKey key(Definition definition, long subkey) {
    return StoreKey.of(definition.id(), ByteBuffer.allocate(Long.BYTES).putLong(subkey).array());
  }

  /** The lookup key of the definition's copies that compete with this row of a lower rank. */
  static StoreKey lookupKey(Definition definition, String type, byte[] id, long subkey) {
    if (!definition.rank().byId()) {
      return key(definition, subkey);
    }
    byte[] name = type.getBytes(UTF_8);
    return StoreKey.of(
        definition.id(),
        ByteBuffer.allocate(name.length + 1 + id.length).put(name).put((byte) 0).put(id).array());
  }

  /** Adds the copy to the batch, and returns the lookup entry that it needs. */
  Placement hold(BoundDefinition definition, BatchBuilder batch) {
    byte[] value = encode();
    batch.hold(key(definition.definition(), subkey), value);
    return new Placement(
        lookupKey(
            definition.definition(),
            definition.projection().outputTable(),
            buckets.getFirst().value(),
            subkey),
        new Reference(subkey, Integer.SIZE - Integer.numberOfLeadingZeros(value.length)).encode(),
        0);
  }

  private byte[] encode() {
    byte[] places = new RowEntry(1, buckets).encode();
    return ByteBuffer.allocate(2 * Integer.BYTES + type.length + places.length + data.length)
        .putInt(type.length)
        .put(type)
        .putInt(places.length)
        .put(places)
        .put(data)
        .array();
  }

  static RankedCopy decode(long subkey, byte[] value) {
    var in = ByteBuffer.wrap(value);
    byte[] type = RowEntry.getBytes(in, in.getInt());
    List<Placement> buckets = RowEntry.decode(RowEntry.getBytes(in, in.getInt())).placements();
    return new RankedCopy(type, subkey, buckets, RowEntry.getBytes(in, in.remaining()));
  }
}

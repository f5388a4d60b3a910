package dev.sluice.store;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Names a bucket, a lookup or a source row: the id of its owner (a family, a definition or a
 * table), then its key. Long keys are hashed, so that any store can index them. Keys of one owner
 * sort together.
 */
public final class StoreKey implements Comparable<StoreKey> {
  private static final int MAX_PLAIN_BYTES = 96;

  private final byte[] bytes;
  private final int hash;

  /** Takes over bytes that {@link #bytes} gave. */
  public StoreKey(byte[] bytes) {
    this.bytes = bytes;
    this.hash = Arrays.hashCode(bytes);
  }

  public static StoreKey of(int owner, byte[] key) {
    boolean hashed = key.length > MAX_PLAIN_BYTES;
    byte[] kept = hashed ? Sha256.of(key) : key;
    byte[] bytes = new byte[Integer.BYTES + 1 + kept.length];
    for (int i = 0; i < Integer.BYTES; i++) {
      bytes[i] = (byte) (owner >>> (24 - 8 * i));
    }
    bytes[Integer.BYTES] = (byte) (hashed ? 1 : 0);
    System.arraycopy(kept, 0, bytes, Integer.BYTES + 1, kept.length);
    return new StoreKey(bytes);
  }

  /** Sorts before every key of this owner, and after every key of a lower one. */
  public static StoreKey before(int owner) {
    return new StoreKey(ByteBuffer.allocate(Integer.BYTES).putInt(owner).array());
  }

  public int owner() {
    return ByteBuffer.wrap(bytes).getInt();
  }

  public byte[] bytes() {
    return bytes;
  }

  @Override
  public int compareTo(StoreKey other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StoreKey that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return HexFormat.of().formatHex(bytes);
  }
}

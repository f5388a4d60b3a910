package dev.sluice.store;

import java.nio.ByteBuffer;

/** Unsigned numbers at seven bits a byte, lowest first. */
public final class Varint {
  public static final int MAX_BYTES = 10;

  private Varint() {}

  public static void put(ByteBuffer out, long value) {
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      out.put((byte) (rest | 0x80));
      rest >>>= 7;
    }
    out.put((byte) rest);
  }

  public static long get(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  public static int getInt(ByteBuffer in) {
    return Math.toIntExact(get(in));
  }
}

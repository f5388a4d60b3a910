package dev.sluice.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.UUID;

/** A UUID in 16 bytes. Row state holds one or two for each row, and so is a third smaller. */
public final class PackedUuid {
  public static final int BYTES = 16;

  private static final int TEXT_BYTES = 36;

  private PackedUuid() {}

  /** Whether the text is a UUID in lower case, which {@link #get} gives back unchanged. */
  public static boolean fits(byte[] text) {
    if (text.length != TEXT_BYTES) {
      return false;
    }
    for (int i = 0; i < TEXT_BYTES; i++) {
      byte c = text[i];
      if (isDash(i) ? c != '-' : !((c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'))) {
        return false;
      }
    }
    return true;
  }

  /** Packs the UUID whose text starts at this offset. */
  public static void put(ByteBuffer out, byte[] text, int offset) {
    for (int i = 0; i < TEXT_BYTES; i += isDash(i + 2) ? 3 : 2) {
      out.put(
          (byte)
              (HexFormat.fromHexDigit(text[offset + i]) << 4
                  | HexFormat.fromHexDigit(text[offset + i + 1])));
    }
  }

  public static byte[] get(ByteBuffer in) {
    return new UUID(in.getLong(), in.getLong()).toString().getBytes(UTF_8);
  }

  private static boolean isDash(int index) {
    return index == 8 || index == 13 || index == 18 || index == 23;
  }
}

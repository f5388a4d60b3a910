package dev.sluice.source.postgres;

import dev.sluice.source.SourceException;
import dev.sluice.source.SourceRow;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Splits a line of COPY text into values, undoing their escapes in place. */
final class CopyLine {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private CopyLine() {}

  /**
   * Takes over the line.
   *
   * @param columns for each value of the line, its column in the row
   * @param template the slices to start from, which the other columns keep
   */
  static SourceRow parse(byte[] line, int[] columns, int[] template) {
    int[] slices = template.clone();
    int end = line.length - 1;
    if (end < 0 || line[end] != '\n') {
      throw malformed();
    }
    int at = 0;
    for (int column : columns) {
      if (at > end) {
        throw malformed();
      }
      int start = at;
      at = nextSpecial(line, at, end);
      int length = at - start;
      if (line[at] == '\\' && line[at + 1] == 'N') {
        length = SourceRow.NULL;
        at += 2;
        if (at < end && line[at] != '\t') {
          throw malformed();
        }
      }
      while (line[at] == '\\') {
        line[start + length++] = unescape(line[at + 1]);
        int plain = at + 2;
        if (plain > end) {
          throw malformed();
        }
        at = nextSpecial(line, plain, end);
        System.arraycopy(line, plain, line, start + length, at - plain);
        length += at - plain;
      }
      slices[2 * column] = start;
      slices[2 * column + 1] = length;
      at++;
    }
    // A line of no values still has its line feed.
    if (Math.max(at, 1) != line.length) {
      throw malformed();
    }
    return new SourceRow(line, slices);
  }

  private static SourceException malformed() {
    return new SourceException("COPY sent a line that does not hold the columns asked for.", null);
  }

  /** Finds the next tab or backslash, eight bytes at a time. */
  private static int nextSpecial(byte[] line, int from, int end) {
    int at = from;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      long word = (long) WORDS.get(line, at);
      long found =
          (((word ^ ('\t' * ONES)) - ONES) | ((word ^ ('\\' * ONES)) - ONES)) & ~word & HIGH_BITS;
      if (found != 0) {
        return at + (Long.numberOfTrailingZeros(found) >>> 3);
      }
    }
    while (at < end && line[at] != '\t' && line[at] != '\\') {
      at++;
    }
    return at;
  }

  private static byte unescape(byte letter) {
    return switch (letter) {
      case 'b' -> '\b';
      case 'f' -> '\f';
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'v' -> 0x0b;
      default -> letter;
    };
  }
}

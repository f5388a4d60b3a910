package dev.sluice.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A growable, reusable buffer of UTF-8 JSON. Checksums cover this text, so its spelling of numbers
 * and escapes is fixed. Not thread-safe.
 */
public final class JsonWriter {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final int LONGEST_ESCAPE = 6;
  private static final int LONGEST_INTEGER = 20;
  private static final byte[] NULL = "null".getBytes(UTF_8);

  private byte[] buffer;
  private int size;

  public JsonWriter(int capacity) {
    buffer = new byte[capacity];
  }

  public void reset() {
    size = 0;
  }

  public int size() {
    return size;
  }

  /** The live buffer, of which the first {@link #size} bytes are written. */
  public byte[] buffer() {
    return buffer;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(buffer, size);
  }

  public JsonWriter raw(char ascii) {
    reserve(1);
    buffer[size++] = (byte) ascii;
    return this;
  }

  public JsonWriter raw(byte[] bytes) {
    return raw(bytes, 0, bytes.length);
  }

  public JsonWriter raw(byte[] bytes, int offset, int length) {
    reserve(length);
    System.arraycopy(bytes, offset, buffer, size, length);
    size += length;
    return this;
  }

  public JsonWriter string(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    return string(utf8, 0, utf8.length);
  }

  /** Writes the text quoted and escaped. */
  public JsonWriter string(byte[] utf8, int offset, int length) {
    reserve(length + 2);
    byte[] out = buffer;
    int to = size;
    int from = offset;
    int end = offset + length;
    out[to++] = '"';
    while (from < end) {
      if (end - from >= Long.BYTES) {
        // Copy the whole word, then keep only what precedes its first special byte.
        long word = (long) WORDS.get(utf8, from);
        WORDS.set(out, to, word);
        long special = specialBytes(word);
        if (special == 0) {
          from += Long.BYTES;
          to += Long.BYTES;
          continue;
        }
        int plain = Long.numberOfTrailingZeros(special) >>> 3;
        from += plain;
        to += plain;
      }
      byte next = utf8[from++];
      if (next != '"' && next != '\\' && (next & 0xe0) != 0) {
        out[to++] = next;
        continue;
      }
      int needed = LONGEST_ESCAPE + (end - from) + 1;
      if (out.length - to < needed) {
        size = to;
        grow(needed);
        out = buffer;
      }
      out[to++] = '\\';
      if (next >= ' ') {
        out[to++] = next;
      } else {
        to = escapeControl(next, out, to);
      }
    }
    out[to++] = '"';
    size = to;
    return this;
  }

  /** Marks quotes, backslashes and control characters. Only the lowest mark is reliable. */
  private static long specialBytes(long word) {
    long quotes = (word ^ ('"' * ONES)) - ONES;
    long backslashes = (word ^ ('\\' * ONES)) - ONES;
    long controls = word - ' ' * ONES;
    return (quotes | backslashes | controls) & ~word & HIGH_BITS;
  }

  private static int escapeControl(byte control, byte[] out, int at) {
    int letter = "\b\f\n\r\t".indexOf(control);
    if (letter >= 0) {
      out[at] = (byte) "bfnrt".charAt(letter);
      return at + 1;
    }
    out[at] = 'u';
    out[at + 1] = '0';
    out[at + 2] = '0';
    out[at + 3] = (byte) Character.forDigit(control >> 4, 16);
    out[at + 4] = (byte) Character.forDigit(control & 0xf, 16);
    return at + 5;
  }

  public JsonWriter integer(long value) {
    reserve(LONGEST_INTEGER);
    if (value < 0) {
      buffer[size++] = '-';
    }
    // Negative numbers reach one further than positive ones.
    long rest = value < 0 ? value : -value;
    int digits = 1;
    for (long bound = -10; digits < 19 && rest <= bound; bound *= 10) {
      digits++;
    }
    for (int at = size + digits - 1; at >= size; at--) {
      buffer[at] = (byte) ('0' - rest % 10);
      rest /= 10;
    }
    size += digits;
    return this;
  }

  /** Writes a real so that it reads back as one: {@code 1.0}, not {@code 1}. NaN is null. */
  public JsonWriter real(double value) {
    if (Double.isNaN(value)) {
      return raw(NULL);
    }
    if (Double.isInfinite(value)) {
      return raw((value > 0 ? "9e999" : "-9e999").getBytes(UTF_8));
    }
    String text = RealText.of(value);
    raw(text.getBytes(UTF_8));
    return text.indexOf('.') < 0 && text.indexOf('e') < 0 ? raw('.').raw('0') : this;
  }

  /** Writes any value. A blob has no JSON form and is written as null. */
  public JsonWriter value(Value value) {
    // A pattern switch is linked at run time and is slow until compiled; this runs for each column.
    if (value instanceof Value.Text text) {
      return string(text.utf8(), text.offset(), text.length());
    }
    if (value instanceof Value.Int integer) {
      return integer(integer.value());
    }
    return value instanceof Value.Real real ? real(real.value()) : raw(NULL);
  }

  private void reserve(int bytes) {
    if (buffer.length - size < bytes) {
      grow(bytes);
    }
  }

  private void grow(int bytes) {
    buffer = Arrays.copyOf(buffer, Math.max(Math.addExact(size, bytes), 2 * buffer.length));
  }

  @Override
  public String toString() {
    return new String(buffer, 0, size, UTF_8);
  }
}

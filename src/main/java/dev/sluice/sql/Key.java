package dev.sluice.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tuple of values as a JSON array, such as {@code [1,"ops"]}. Two tuples have the same bytes
 * exactly when they are equal in SQL, so 2 and 2.0 give the same key and '2' another.
 */
public final class Key {
  public static final Key EMPTY = of();

  private final byte[] json;
  private final int hash;

  private Key(byte[] json) {
    this.json = json;
    this.hash = Arrays.hashCode(json);
  }

  public static Key of(Value... values) {
    return of(values, new JsonWriter(64));
  }

  /** Builds the key in {@code scratch}, which is reset. */
  public static Key of(Value[] values, JsonWriter scratch) {
    scratch.reset();
    scratch.raw('[');
    for (int i = 0; i < values.length; i++) {
      if (i > 0) {
        scratch.raw(',');
      }
      if (values[i] instanceof Value.Real real && Double.isFinite(real.value())) {
        writeReal(real.value(), scratch);
      } else if (values[i] instanceof Value.Decimal(BigDecimal decimal)) {
        scratch.raw(decimal.toPlainString().getBytes(UTF_8));
      } else {
        scratch.value(values[i]);
      }
    }
    return new Key(scratch.raw(']').toByteArray());
  }

  private static void writeReal(double value, JsonWriter out) {
    // Above 2^53 the shortest digits of a real spell a different integer than the one it equals.
    if (isInteger(value)) {
      out.integer((long) value);
    } else {
      out.raw(RealText.of(value).getBytes(UTF_8));
    }
  }

  static boolean isInteger(double value) {
    return value == Math.rint(value) && value >= -0x1p63 && value < 0x1p63;
  }

  /** Whether the value can be matched through a key. NULL, NaN and blobs match nothing. */
  public static boolean canHold(Value value) {
    return value instanceof Value.Text
        || value instanceof Value.Int
        || (value instanceof Value.Real real && !Double.isNaN(real.value()));
  }

  /**
   * The values under which this one is filed, so that all that equals it finds it. A numeric has
   * two: its text and its number.
   */
  public static List<Value> spellings(Value value) {
    if (!(value instanceof Value.Numeric numeric)) {
      return canHold(value) ? List.of(value) : List.of();
    }
    return Stream.concat(
            Stream.ofNullable(numeric.printed()), Stream.of(Decimals.simplest(numeric.number())))
        .filter(spelling -> spelling instanceof Value.Decimal || canHold(spelling))
        .toList();
  }

  /** Takes over bytes that {@link #json} gave. */
  public static Key fromJson(byte[] json) {
    return new Key(json);
  }

  /** The values at some positions of this tuple followed by {@code next}. Decodes none of them. */
  public Key select(Key next, List<Integer> positions, JsonWriter scratch) {
    scratch.reset();
    scratch.raw('[');
    for (int i = 0; i < positions.size(); i++) {
      if (i > 0) {
        scratch.raw(',');
      }
      int beyond = copyValue(positions.get(i), scratch);
      if (beyond >= 0 && next.copyValue(beyond, scratch) >= 0) {
        throw new IndexOutOfBoundsException(positions.get(i));
      }
    }
    return new Key(scratch.raw(']').toByteArray());
  }

  /** Returns -1 once copied, or else how far past the end of this tuple the position lies. */
  private int copyValue(int position, JsonWriter out) {
    int toSkip = position;
    int start = 1;
    while (start < json.length - 1) {
      int end = endOfValue(start);
      if (toSkip-- == 0) {
        out.raw(json, start, end - start);
        return -1;
      }
      start = end + 1;
    }
    return toSkip;
  }

  private int endOfValue(int start) {
    int at = start;
    if (json[at] == '"') {
      do {
        at += json[at] == '\\' ? 2 : 1;
      } while (json[at] != '"');
    }
    while (json[at] != ',' && json[at] != ']') {
      at++;
    }
    return at;
  }

  /** The UTF-8 bytes, which the caller must not change. */
  public byte[] json() {
    return json;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key that && Arrays.equals(json, that.json);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return new String(json, UTF_8);
  }
}

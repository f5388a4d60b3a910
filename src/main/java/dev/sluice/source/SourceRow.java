package dev.sluice.source;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A row in the source's own text form, as slices of one buffer. Immutable. */
public final class SourceRow {
  /** The length of a NULL. */
  public static final int NULL = -1;

  /** The length of a large value that an update left alone and the stream left out. */
  public static final int OMITTED = -2;

  /** The length of a column that a read was told to leave out. */
  public static final int UNREAD = -3;

  private final byte[] buffer;
  private final int[] slices;

  /** Takes over both arrays. {@code slices} holds an offset and a length for each column. */
  public SourceRow(byte[] buffer, int[] slices) {
    this.buffer = buffer;
    this.slices = slices;
  }

  public int columnCount() {
    return slices.length / 2;
  }

  public byte[] buffer() {
    return buffer;
  }

  public int offset(int column) {
    return slices[2 * column];
  }

  /** The value's length in bytes, or {@link #NULL}, {@link #OMITTED} or {@link #UNREAD}. */
  public int length(int column) {
    return slices[2 * column + 1];
  }

  /** The value's length in bytes, or {@link #NULL}. Throws if the row does not hold the value. */
  public int presentLength(int column) {
    int length = length(column);
    if (length < NULL) {
      throw new IllegalStateException("The row does not hold column " + column + ".");
    }
    return length;
  }

  public boolean hasOmitted() {
    for (int column = 0; column < columnCount(); column++) {
      if (length(column) == OMITTED) {
        return true;
      }
    }
    return false;
  }

  /** A copy in which each omitted value is taken from the same column of {@code other}. */
  public SourceRow completedFrom(SourceRow other) {
    int size = 0;
    for (int column = 0; column < columnCount(); column++) {
      size += Math.max(0, (length(column) == OMITTED ? other : this).length(column));
    }
    var merged = ByteBuffer.allocate(size);
    int[] mergedSlices = new int[slices.length];
    for (int column = 0; column < columnCount(); column++) {
      SourceRow from = length(column) == OMITTED ? other : this;
      mergedSlices[2 * column] = merged.position();
      mergedSlices[2 * column + 1] = from.length(column);
      if (from.length(column) > 0) {
        merged.put(from.buffer, from.offset(column), from.length(column));
      }
    }
    return new SourceRow(merged.array(), mergedSlices);
  }

  /** A row whose columns are taken from these positions, in this order. */
  public SourceRow reordered(int[] order) {
    int[] moved = new int[2 * order.length];
    Arrays.setAll(moved, i -> slices[2 * order[i / 2] + i % 2]);
    return new SourceRow(buffer, moved);
  }
}

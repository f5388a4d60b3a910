package dev.sluice.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A value of one of SQLite's five types, or of a Postgres type while it is being compared. */
public sealed interface Value {
  Value NULL = Null.INSTANCE;

  enum Null implements Value {
    INSTANCE
  }

  record Int(long value) implements Value {}

  record Real(double value) implements Value {}

  /** A slice of valid UTF-8, so that text goes from the source to JSON without being decoded. */
  record Text(byte[] utf8, int offset, int length) implements Value {
    public static Text of(String text) {
      byte[] utf8 = text.getBytes(UTF_8);
      return new Text(utf8, 0, utf8.length);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Text that
          && Arrays.equals(
              utf8, offset, offset + length, that.utf8, that.offset, that.offset + that.length);
    }

    @Override
    public int hashCode() {
      return ByteBuffer.wrap(utf8, offset, length).hashCode();
    }

    @Override
    public String toString() {
      return new String(utf8, offset, length, UTF_8);
    }
  }

  record Blob(byte[] bytes) implements Value {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Blob that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(bytes);
    }
  }

  /** Never part of a stored plan or of a row. */
  sealed interface PostgresValue extends Value {}

  /**
   * A Postgres array.
   *
   * @param elements of all dimensions, in the order in which they are printed
   * @param dimensions none if it is empty
   */
  record Array(List<Value> elements, List<Dimension> dimensions) implements PostgresValue {
    public record Dimension(int lowerBound, int length) {}

    public static Array of(List<Value> elements) {
      return new Array(
          elements, elements.isEmpty() ? List.of() : List.of(new Dimension(1, elements.size())));
    }
  }

  /** A finite Postgres numeric. */
  record Decimal(BigDecimal value) implements PostgresValue {}

  /**
   * A Postgres numeric in a sync config's comparison: a number beside numbers, and text beside
   * text.
   *
   * @param number a {@link Decimal}, or a {@link Real} if it is not finite
   * @param printed its text, if it is a column's value and not computed
   */
  record Numeric(Value number, @Nullable Text printed) implements PostgresValue {}

  record Interval(int months, int days, long micros) implements PostgresValue {}

  /**
   * What {@link Operator#APPLY} calls: a Postgres function, resolved for its argument types.
   *
   * @param name tells it from every other
   * @param strict whether any NULL argument makes the result NULL, without a call
   */
  record Routine(String name, boolean strict, Function<Value[], Value> body)
      implements PostgresValue {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Routine that && name.equals(that.name);
    }

    @Override
    public int hashCode() {
      return name.hashCode();
    }

    @Override
    public String toString() {
      return name;
    }
  }
}

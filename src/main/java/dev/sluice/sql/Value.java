package dev.sluice.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A value of one of SQLite's five types. */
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
}

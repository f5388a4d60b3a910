package dev.sluice.sync;

import static java.nio.charset.StandardCharsets.US_ASCII;

import org.bson.BsonType;
import org.bson.io.BasicOutputBuffer;

/** Writes each line as a BSON document. */
final class BsonWriter implements DocumentWriter {
  private static final int MAX_DEPTH = 8;

  private final BasicOutputBuffer out;

  // For each open document or array: where its length goes, and the index of its next element.
  private final int[] starts = new int[MAX_DEPTH];
  private final int[] elements = new int[MAX_DEPTH];
  private int depth = -1;

  BsonWriter(int capacity) {
    out = new BasicOutputBuffer(capacity);
  }

  @Override
  public void startLine() {
    open();
  }

  @Override
  public void endLine() {
    close();
  }

  @Override
  public void startObject(Field field) {
    name(BsonType.DOCUMENT, field);
    open();
  }

  @Override
  public void endObject() {
    close();
  }

  @Override
  public void startArray(Field field) {
    name(BsonType.ARRAY, field);
    open();
  }

  @Override
  public void endArray() {
    close();
  }

  @Override
  public void text(Field field, byte[] utf8, int offset, int length) {
    name(BsonType.STRING, field);
    out.writeInt32(length + 1);
    out.writeBytes(utf8, offset, length);
    out.writeByte(0);
  }

  @Override
  public void row(Field field, byte[] json, int offset, int length) {
    text(field, json, offset, length);
  }

  @Override
  public void digits(Field field, long value) {
    byte[] digits = Long.toString(value).getBytes(US_ASCII);
    text(field, digits, 0, digits.length);
  }

  @Override
  public void integer(Field field, int value) {
    name(BsonType.INT32, field);
    out.writeInt32(value);
  }

  @Override
  public void bool(Field field, boolean value) {
    name(BsonType.BOOLEAN, field);
    out.writeByte(value ? 1 : 0);
  }

  @Override
  public void nothing(Field field) {
    name(BsonType.NULL, field);
  }

  @Override
  public byte[] buffer() {
    return out.getInternalBuffer();
  }

  @Override
  public int size() {
    return out.getPosition();
  }

  @Override
  public void clear() {
    out.truncateToPosition(0);
  }

  private void name(BsonType type, Field field) {
    out.writeByte(type.getValue());
    if (field == Field.ELEMENT) {
      out.writeCString(Integer.toString(elements[depth]++));
    } else {
      out.writeBytes(field.bson);
    }
  }

  private void open() {
    starts[++depth] = out.getPosition();
    elements[depth] = 0;
    out.writeInt32(0);
  }

  private void close() {
    out.writeByte(0);
    int start = starts[depth--];
    out.writeInt32(start, out.getPosition() - start);
  }
}

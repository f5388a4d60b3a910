package dev.sluice.sync;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sluice.sql.JsonWriter;

/** Writes each line as a JSON object and a line feed. */
final class NdjsonWriter implements DocumentWriter {
  private static final byte[] TRUE = "true".getBytes(US_ASCII);
  private static final byte[] FALSE = "false".getBytes(US_ASCII);
  private static final byte[] NULL = "null".getBytes(US_ASCII);

  private final JsonWriter out;
  private final boolean rowsAsText;
  private boolean first;

  NdjsonWriter(int capacity, boolean rowsAsText) {
    this.out = new JsonWriter(capacity);
    this.rowsAsText = rowsAsText;
  }

  @Override
  public void startLine() {
    out.raw('{');
    first = true;
  }

  @Override
  public void endLine() {
    out.raw('}').raw('\n');
  }

  @Override
  public void startObject(Field field) {
    name(field).raw('{');
    first = true;
  }

  @Override
  public void endObject() {
    out.raw('}');
    first = false;
  }

  @Override
  public void startArray(Field field) {
    name(field).raw('[');
    first = true;
  }

  @Override
  public void endArray() {
    out.raw(']');
    first = false;
  }

  @Override
  public void text(Field field, byte[] utf8, int offset, int length) {
    name(field).string(utf8, offset, length);
  }

  @Override
  public void row(Field field, byte[] json, int offset, int length) {
    if (rowsAsText) {
      text(field, json, offset, length);
    } else {
      name(field).raw(json, offset, length);
    }
  }

  @Override
  public void digits(Field field, long value) {
    name(field).raw('"').integer(value).raw('"');
  }

  @Override
  public void integer(Field field, int value) {
    name(field).integer(value);
  }

  @Override
  public void bool(Field field, boolean value) {
    name(field).raw(value ? TRUE : FALSE);
  }

  @Override
  public void nothing(Field field) {
    name(field).raw(NULL);
  }

  @Override
  public byte[] buffer() {
    return out.buffer();
  }

  @Override
  public int size() {
    return out.size();
  }

  @Override
  public void clear() {
    out.reset();
  }

  private JsonWriter name(Field field) {
    int from = first ? 1 : 0;
    int to = field == Field.ELEMENT ? 1 : field.json.length;
    first = false;
    return out.raw(field.json, from, to - from);
  }
}

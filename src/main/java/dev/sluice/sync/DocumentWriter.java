package dev.sluice.sync;

/**
 * A buffer of lines in one encoding. Text goes in as UTF-8 bytes, which the libraries' writers
 * would first need as a string.
 */
interface DocumentWriter {
  void startLine();

  void endLine();

  void startObject(Field field);

  void endObject();

  void startArray(Field field);

  void endArray();

  void text(Field field, byte[] utf8, int offset, int length);

  /** A row's JSON, as it was stored. */
  void row(Field field, byte[] json, int offset, int length);

  /** A number in a string, as op ids are sent. */
  void digits(Field field, long value);

  void integer(Field field, int value);

  void bool(Field field, boolean value);

  void nothing(Field field);

  /** The live buffer, of which the first {@link #size} bytes are written. */
  byte[] buffer();

  int size();

  void clear();
}

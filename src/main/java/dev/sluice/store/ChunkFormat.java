package dev.sluice.store;

import java.util.zip.CRC32C;

/**
 * The layout of a chunk's body.
 *
 * <pre>
 * body:      format, directory length (4), text length (4), directory, text, CRC32C of all that (4)
 * directory: for each operation, its op id less the previous one (varint), kind, subkey (8),
 *            the lengths of its type, id and data (varints), and its checksum (4)
 * text:      for each operation, its type, id and data
 * </pre>
 *
 * Only the text is ever compressed. The directory is mostly hashes, which would not shrink and
 * would spoil the entropy coding of the text.
 */
final class ChunkFormat {
  static final byte PLAIN = 1;
  static final byte ZSTD = 2;

  static final int PREFIX_BYTES = 1 + 2 * Integer.BYTES;
  static final int SEAL_BYTES = Integer.BYTES;
  static final int TYPICAL_ENTRY_BYTES = 19;
  static final int MAX_ENTRY_BYTES = 1 + Long.BYTES + 4 * Varint.MAX_BYTES + Integer.BYTES;

  private ChunkFormat() {}

  /** The value that the last bytes of an undamaged body hold. */
  static int seal(byte[] body) {
    var crc = new CRC32C();
    crc.update(body, 0, body.length - SEAL_BYTES);
    return (int) crc.getValue();
  }
}

package dev.sluice.store;

import com.github.luben.zstd.ZstdCompressCtx;
import dev.sluice.store.ChunkBuilder.Operation;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/** Writes bodies in the {@link ChunkFormat}, reusing its buffers. Not thread-safe. */
final class ChunkEncoder implements AutoCloseable {
  record Encoded(byte[] body, int checksum) {}

  /** The fastest level that still entropy-codes, on which ids, numbers and hex depend. */
  private static final int ZSTD_LEVEL = 1;

  private static final int MIN_COMPRESSED_BYTES = 1024;
  private static final int SCRATCH_BYTES = 384 * 1024;

  private final ZstdCompressCtx zstd = new ZstdCompressCtx().setLevel(ZSTD_LEVEL);
  private final CRC32C crc = new CRC32C();
  private final byte[] directoryScratch = new byte[SCRATCH_BYTES / 4];
  private final byte[] textScratch = new byte[SCRATCH_BYTES];
  private final byte[] packedScratch = new byte[SCRATCH_BYTES];

  @SuppressWarnings({"EnumOrdinal", "ByteBufferBackingArray"})
  Encoded encode(List<Operation> operations, int textBytes) {
    var directory =
        ByteBuffer.wrap(atLeast(directoryScratch, operations.size() * ChunkFormat.MAX_ENTRY_BYTES));
    byte[] text = atLeast(textScratch, textBytes);
    int textEnd = 0;
    long previousOp = 0;
    int sum = 0;
    for (Operation operation : operations) {
      int textStart = textEnd;
      textEnd = append(operation.type(), text, textEnd);
      textEnd = append(operation.id(), text, textEnd);
      textEnd = append(operation.data(), text, textEnd);

      Varint.put(directory, operation.op() - previousOp);
      previousOp = operation.op();
      int contentStart = directory.position();
      directory.put((byte) operation.kind().ordinal()).putLong(operation.subkey());
      Varint.put(directory, operation.type().length);
      Varint.put(directory, operation.id().length);
      Varint.put(directory, operation.data().length);

      crc.reset();
      crc.update(directory.array(), contentStart, directory.position() - contentStart);
      crc.update(text, textStart, textEnd - textStart);
      int checksum = operation.checksum().orElse((int) crc.getValue());
      directory.putInt(checksum);
      sum += checksum;
    }
    return new Encoded(smallestBody(directory.flip(), text, textBytes), sum);
  }

  private byte[] smallestBody(ByteBuffer directory, byte[] text, int textBytes) {
    if (textBytes >= MIN_COMPRESSED_BYTES) {
      // Above zstd's bound for incompressible input.
      byte[] packed = atLeast(packedScratch, textBytes + textBytes / 128 + 128);
      int packedBytes = zstd.compressByteArray(packed, 0, packed.length, text, 0, textBytes);
      if (packedBytes < textBytes) {
        return body(ChunkFormat.ZSTD, directory, textBytes, packed, packedBytes);
      }
    }
    return body(ChunkFormat.PLAIN, directory, textBytes, text, textBytes);
  }

  private static byte[] body(
      byte format, ByteBuffer directory, int textBytes, byte[] stored, int storedBytes) {
    int directoryBytes = directory.remaining();
    byte[] body =
        new byte[ChunkFormat.PREFIX_BYTES + directoryBytes + storedBytes + ChunkFormat.SEAL_BYTES];
    var out = ByteBuffer.wrap(body);
    out.put(format).putInt(directoryBytes).putInt(textBytes);
    out.put(directory).put(stored, 0, storedBytes);
    out.putInt(ChunkFormat.seal(body));
    return body;
  }

  private static int append(byte[] part, byte[] text, int at) {
    System.arraycopy(part, 0, text, at, part.length);
    return at + part.length;
  }

  /** An unusually large chunk gets a buffer of its own, so that the scratch space stays small. */
  private static byte[] atLeast(byte[] scratch, int bytes) {
    return bytes <= scratch.length ? scratch : new byte[bytes];
  }

  @Override
  public void close() {
    zstd.close();
  }
}
